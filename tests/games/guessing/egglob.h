long Guess(long hint, long *privStorage);
