// says: declare it extern "C"
long Boggle(long, char[], long, const char *[], char *[], void *) { return 0; }
