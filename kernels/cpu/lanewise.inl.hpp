// The words in which kernels/lanewise/ is written, for a CPU, where a value has a vector's lanes.
// Include it after lanes.inl.hpp and doubles.inl.hpp.

#ifndef TERAVOX_LANEWISE
#define TERAVOX_LANEWISE HWY_INLINE
// g++ 15 drops whatever follows a target's pragma in one macro, so the pragmas come last.
#define TERAVOX_LANES_BEGIN               \
  namespace teravox::cpu::HWY_NAMESPACE { \
  HWY_BEFORE_NAMESPACE();
#define TERAVOX_LANES_END \
  }                       \
  HWY_AFTER_NAMESPACE();
#define TERAVOX_UNROLLED _Pragma("GCC unroll 16")
#define TERAVOX_NOT_UNROLLED
#endif

TERAVOX_LANES_BEGIN

template <class T, int Count>
struct Registers {
  T values[Count];  // NOLINT(*-avoid-c-arrays): std::array would be compiled for the wrong target.

  HWY_INLINE T& operator[](int index) { return values[index]; }
  HWY_INLINE const T& operator[](int index) const { return values[index]; }
};

using DoubleMask = hn::Mask<DoubleTag>;

template <class Real>
HWY_INLINE Real splat(double value) {
  return hn::Set(hn::DFromV<Real>(), static_cast<hn::TFromV<Real>>(value));
}
template <class Real>
HWY_INLINE Real load_as(const float* values) {
  if constexpr (std::is_same_v<Real, Floats>) {
    return load(values);
  } else {
    return hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<float, DoubleTag>(), values));
  }
}
HWY_INLINE void store(Doubles vector, float* values) {
  const hn::Rebind<float, DoubleTag> narrow;
  hn::StoreU(hn::DemoteTo(narrow, vector), narrow, values);
}
HWY_INLINE Ints offsets_of(Floats column, Floats row, int pitch) {
  return hn::Add(hn::Mul(hn::ConvertTo(ints, row), hn::Set(ints, pitch)),
                 hn::ConvertTo(ints, column));
}
/// Reads the values at whole columns and rows from `first`.
HWY_INLINE Floats gather(const float* first, Floats column, Floats row, int pitch) {
  return hn::GatherIndex(floats, first, offsets_of(column, row, pitch));
}

HWY_INLINE DoubleMask not_blank(Doubles values) { return hn::Eq(values, values); }
HWY_INLINE bool any(DoubleMask mask) { return !hn::AllFalse(doubles, mask); }
HWY_INLINE float greatest_lane(Floats values) {
  return hn::GetLane(hn::MaxOfLanes(floats, values));
}

template <class Truth, class Real>
HWY_INLINE Real choose(Truth mask, Real yes, Real no) {
  return hn::IfThenElse(mask, yes, no);
}
template <class Truth, class Real>
HWY_INLINE Real or_zero(Truth mask, Real yes) {
  return hn::IfThenElseZero(mask, yes);
}
HWY_INLINE Mask both(Mask a, Mask b) { return hn::And(a, b); }
HWY_INLINE DoubleMask both(DoubleMask a, DoubleMask b) { return hn::And(a, b); }
HWY_INLINE Mask either(Mask a, Mask b) { return hn::Or(a, b); }
HWY_INLINE Mask negated(Mask mask) { return hn::Not(mask); }

template <class Real>
HWY_INLINE Real mul_add(Real a, Real b, Real c) {
  return hn::MulAdd(a, b, c);
}
template <class Real>
HWY_INLINE Real magnitude(Real values) {
  return hn::Abs(values);
}
HWY_INLINE Floats rounded_down(Floats values) { return hn::Floor(values); }
HWY_INLINE Floats root(Floats values) { return hn::Sqrt(values); }

/// Returns 2 to a power from -100 to 100, to 2e-7 of itself.
HWY_INLINE Floats two_to(Floats power) {
  // Adding this rounds to a whole number, which is left in the lowest bits.
  const Floats rounder = all(12582912);
  const Floats shifted = power + rounder;
  const Floats part = power - (shifted - rounder);
  Floats sum = mul_add(all(1.32764718e-3F), part, all(9.67554133e-3F));
  sum = mul_add(sum, part, all(5.55071327e-2F));
  sum = mul_add(sum, part, all(2.40221197e-1F));
  sum = mul_add(sum, part, all(6.93146967e-1F));
  sum = mul_add(sum, part, all(1.00000007F));
  return hn::BitCast(floats,
                     hn::BitCast(ints, sum) + hn::ShiftLeft<23>(hn::BitCast(ints, shifted)));
}

TERAVOX_LANES_END
