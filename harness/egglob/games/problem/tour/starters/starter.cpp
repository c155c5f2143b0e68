// Always go to the nearest city that is left. Standard error is your log.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

struct City { int number; double x, y; };

int main() {
  for (std::string word; std::cin >> word && word != "NODE_COORD_SECTION";) {}
  std::vector<City> left;
  for (City city; std::cin >> city.number >> city.x >> city.y;) left.push_back(city);

  City here{0, 0, 0};
  auto distance = [&](const City &city) { return std::hypot(city.x - here.x, city.y - here.y); };
  while (!left.empty()) {
    auto nearest = std::ranges::min_element(left, {}, distance);
    here = *nearest;
    left.erase(nearest);
    std::cout << here.number << '\n';
  }
}
