#include <future>
#include <iostream>
#include <stdexcept>
#include "egglob.h"

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  try {
    std::async(std::launch::async, [] { throw std::runtime_error("caught"); }).get();
  } catch (const std::runtime_error &error) {
    std::cout << error.what() << std::endl;
    return 0;
  }
  return -1;
}
