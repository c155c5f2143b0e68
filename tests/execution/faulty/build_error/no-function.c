/* says: no function named Boggle */
long boggle(void) { return 0; }
