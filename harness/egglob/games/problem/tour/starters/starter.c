/* Always go to the nearest city that is left. Standard error is your log. */
#include <math.h>
#include <stdio.h>
#include <string.h>

static struct city { int number; double x, y; } left[1000000];

int main(void) {
  char word[100];
  int count = 0;
  while (scanf("%99s", word) == 1 && strcmp(word, "NODE_COORD_SECTION") != 0) {}
  while (scanf("%d %lf %lf", &left[count].number, &left[count].x, &left[count].y) == 3) count++;

  struct city here = {0, 0, 0};
  while (count > 0) {
    int nearest = 0;
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
      double distance = hypot(left[i].x - here.x, left[i].y - here.y);
      if (distance < least) least = distance, nearest = i;
    }
    here = left[nearest];
    left[nearest] = left[--count];
    printf("%d\n", here.number);
  }
}
