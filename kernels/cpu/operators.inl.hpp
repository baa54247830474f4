// The operators of calc on vectors. Each must agree with result_of() in program.hpp.

#include <numbers>

#include "common/processing/program.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Returns 0 where both have a value, and a blank elsewhere. Adding it blanks a result.
HWY_INLINE Floats blanks_of(Floats a, Floats b) { return hn::MulAdd(a, all(0), b * all(0)); }

HWY_INLINE Floats truth(Mask holds, Floats a, Floats b) {
  return or_zero(holds, all(1)) + blanks_of(a, b);
}

HWY_INLINE Doubles wide(double value) { return splat<Doubles>(value); }

/// Highway's functions are not defined at 0, at blanks or where they overflow.
HWY_INLINE Doubles bounded_exp(Doubles power) {
  const Doubles known = or_zero(not_blank(power), power);
  return hn::Exp(doubles, hn::Min(wide(200), hn::Max(wide(-200), known))) + power * wide(0);
}
HWY_INLINE Doubles positive_log(Doubles value) {
  const DoubleMask is_positive = value > wide(0);
  return choose(is_positive, hn::Log(doubles, choose(is_positive, value, wide(1))), wide(blank));
}

HWY_INLINE Doubles raised(Doubles base, Doubles exponent) {
  const Doubles size = bounded_exp(exponent * positive_log(magnitude(base)));
  const Doubles half = exponent * wide(0.5);
  const Doubles of_negative =
      choose(hn::Floor(half) == half, size,
             choose(hn::Floor(exponent) == exponent, hn::Neg(size), wide(blank)));
  const Doubles of_zero =
      choose(exponent >= wide(0), or_zero(exponent == wide(0), wide(1)), wide(blank));
  return choose(base == wide(0), of_zero, choose(base < wide(0), of_negative, size));
}

HWY_INLINE Doubles angle_of(Doubles y, Doubles x) {
  const Doubles larger = hn::Max(magnitude(x), magnitude(y));
  const Doubles ratio = hn::Min(magnitude(x), magnitude(y)) / larger;
  Doubles angle = hn::Atan(doubles, or_zero(not_blank(ratio), ratio));
  angle = choose(magnitude(y) > magnitude(x), wide(std::numbers::pi / 2) - angle, angle);
  angle = choose(hn::CopySign(wide(1), x) < wide(0), wide(std::numbers::pi) - angle, angle);
  return choose(not_blank(x + y), hn::CopySign(angle, y), wide(blank));
}

/// These operators work in double precision, where no float32 overflows or loses digits on the way.
constexpr bool works_in_doubles(Operator operation) {
  return operation == Operator::exp || operation == Operator::log || operation == Operator::log10 ||
         operation == Operator::power || operation == Operator::hypot ||
         operation == Operator::atan2;
}

template <Operator Which>
HWY_INLINE Doubles operate(Doubles a, Doubles b, Doubles /*c*/) {
  Doubles result = a;
  if constexpr (Which == Operator::exp) result = bounded_exp(a);
  if constexpr (Which == Operator::log) result = positive_log(a);
  if constexpr (Which == Operator::log10) result = positive_log(a) * wide(std::numbers::log10e);
  if constexpr (Which == Operator::power) result = raised(a, b);
  if constexpr (Which == Operator::hypot) result = hn::Sqrt(mul_add(a, a, b * b));
  if constexpr (Which == Operator::atan2) result = angle_of(a, b);
  return choose(magnitude(result) <= wide(FLT_MAX), result, wide(blank));
}

template <Operator Which>
HWY_INLINE Floats operate(Floats a, Floats b, Floats c) {
  using enum Operator;
  const Floats zero = all(0);
  if constexpr (Which == negate) return hn::Neg(a);
  if constexpr (Which == logical_not) return truth(a == zero, a, a);
  if constexpr (Which == abs) return magnitude(a);
  if constexpr (Which == square) return finite_or_blank(a * a);
  if constexpr (Which == sqrt) return choose(a >= zero, root(magnitude(a)), all(blank));
  if constexpr (Which == isnan) return or_zero(negated(not_blank(a)), all(1));
  if constexpr (Which == add) return finite_or_blank(a + b);
  if constexpr (Which == subtract) return finite_or_blank(a - b);
  if constexpr (Which == multiply) return finite_or_blank(a * b);
  if constexpr (Which == divide) return choose(b == zero, all(blank), finite_or_blank(a / b));
  if constexpr (Which == minimum) return keep_min(a, b) + blanks_of(a, b);
  if constexpr (Which == maximum) return keep_max(a, b) + blanks_of(a, b);
  if constexpr (Which == less) return truth(a < b, a, b);
  if constexpr (Which == less_or_equal) return truth(a <= b, a, b);
  if constexpr (Which == equal) return truth(a == b, a, b);
  if constexpr (Which == not_equal) return truth(negated(a == b), a, b);
  if constexpr (Which == logical_and) return truth(negated(either(a == zero, b == zero)), a, b);
  if constexpr (Which == logical_or) return truth(negated(both(a == zero, b == zero)), a, b);
  if constexpr (Which == where) return choose(not_blank(a), choose(a == zero, c, b), a);
  return a;
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
