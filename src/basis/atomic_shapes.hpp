// Functions f(r) Y_lm(r̂) about an atom, in reciprocal space: projectors, atomic orbitals and
// augmentation charges.
//
// Such a function has the transform (−i)^l f(q) Y_lm(q̂). Its *shape* F(q) is the real part of that
// for even l. For odd l the transform is −i F(q).
#pragma once

#include <vector>

#include "basis/harmonics.hpp"
#include "core/array.hpp"
#include "core/complex.hpp"

namespace swell {

/// z for even l, and −i z for odd l.
SWELL_INLINE Complex<double> with_parity(int l, Complex<double> z) {
  return l % 2 == 0 ? z : -times_i(z);
}

class AtomicShapes {
 public:
  struct Function {
    int radial;
    int l;
    int lm;
  };

  /// `tables` holds f(q) as [radial function][q]; each makes 2l + 1 functions.
  AtomicShapes(const Executor& exec, const std::vector<int>& l_of_radial,
               const std::vector<double>& tables);

  Index size() const { return std::ssize(functions_); }
  const std::vector<Function>& functions() const { return functions_; }
  VectorView<const Function> functions_on_device() const { return device_functions_.view(); }

  /// F(q, function)
  Array<double, 2> evaluate(VectorView<const Vec3> q) const;

  /// Σ weights(q, function) ∂F/∂ε, for the strain that takes q to (1 − ε) q.
  Mat3 strain_derivative(VectorView<const Vec3> q, MatrixView<const double> weights) const;

  struct Evaluator;

 private:
  Evaluator evaluator() const;

  Executor exec_;
  Harmonics harmonics_;
  std::vector<Function> functions_;
  Array<Function> device_functions_;
  Array<int> l_of_radial_;
  Array<double, 2> tables_;
};

}  // namespace swell
