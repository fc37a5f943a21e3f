#pragma once

#include "spectral/moments.h"

namespace mmnl {

// The map W = U S^(-1/2), for M2 = U S U'. It takes the vectors sqrt(q_a) m_a to orthonormal ones.
class Whitening {
 public:
  // An eigenvalue that noise has made negative counts by its size.
  explicit Whitening(const Spectrum& second);

  // M3[W, W, W], from M3[U, U, U].
  [[nodiscard]] Matrix whiten(Matrix core) const;

  // The nearest tensor that agrees with M1 and M2, which are far less noisy: the true one takes W' M1 to the
  // identity. Its scale is left free.
  [[nodiscard]] Matrix reconcile(Matrix tensor, const Matrix& first) const;

  // The components behind the whitened tensor's eigenvectors v_a. The paper takes sqrt(q_a) from the
  // eigenvalue. The first moment gives it too, as v_a' W' M1, and with less noise.
  [[nodiscard]] Components components(const Spectrum& tensor, const Matrix& first) const;

 private:
  Matrix basis_;
  std::vector<double> roots_;
};

}  // namespace mmnl
