#include "kernels/cpu/shared_basis.hpp"

#include <algorithm>

namespace teravox::cpu {

SharedBasis::SharedBasis(const ContinuumFit& fit) {
  const Index channels = std::ssize(fit.is_fitted);
  const Index terms = fit.order + 1;
  fitted = channels - std::ranges::count(fit.is_fitted, 0);
  values.resize(static_cast<std::size_t>(channels * terms));
  weights.resize(values.size() + terms);
  if (fitted < terms) return;
  while (fit.is_fitted[first_fitted] == 0) ++first_fitted;
  // This is Forsythe's recurrence, as in kernels/lanewise/continuum.inl.hpp.
  std::vector<double> now(fit.is_fitted.size(), 1);
  std::vector<double> before(now.size(), 0);
  const auto place_of = [&](Index z) {
    return static_cast<double>(z) / static_cast<double>(channels);
  };
  double last_norm = 1;
  for (Index term = 0; term < terms; ++term) {
    double norm = 0;
    double moment = 0;
    for (Index z = 0; z < channels; ++z) {
      if (fit.is_fitted[z] == 0) continue;
      norm += now[z] * now[z];
      moment += now[z] * now[z] * place_of(z);
    }
    for (Index z = 0; z < channels; ++z) {
      values[z * terms + term] = static_cast<float>(now[z]);
      if (fit.is_fitted[z] != 0) weights[z * terms + term] = static_cast<float>(now[z] / norm);
      before[z] = (place_of(z) - moment / norm) * now[z] - norm / last_norm * before[z];
    }
    now.swap(before);
    last_norm = norm;
  }
}

}  // namespace teravox::cpu
