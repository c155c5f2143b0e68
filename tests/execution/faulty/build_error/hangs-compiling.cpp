// says: did not compile within
// Each assertion is within the compiler's own limit on evaluation; together they take minutes.
constexpr long spin(long seed) {
  for (long i = 0; i < 40000; i++) seed = (seed * 31 + i) % 1000003;
  return seed;
}
#define X1 static_assert(spin(__COUNTER__) >= 0);
#define X10 X1 X1 X1 X1 X1 X1 X1 X1 X1 X1
#define X100 X10 X10 X10 X10 X10 X10 X10 X10 X10 X10
#define X1000 X100 X100 X100 X100 X100 X100 X100 X100 X100 X100
X1000 X1000 X1000
