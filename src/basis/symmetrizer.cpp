#include "basis/symmetrizer.hpp"

#include "core/parallel.hpp"

namespace swell {

Symmetrizer::Symmetrizer(const Grid& grid, const Lattice& lattice, const Symmetry& group)
    : grid_{grid} {
  std::vector<Operation> operations;
  for (const SymmetryOperation& operation : group) {
    operations.push_back({transpose(operation.rotation), operation.translation,
                          acting_on_moments(operation, lattice)});
  }
  operations_ = to_device(grid.executor(), operations);
}

void Symmetrizer::symmetrize(MatrixView<Complex<double>> field) const {
  if (operations_.size() == 1) return;
  const ReciprocalField box = grid_.to_spectrum(field);
  const auto spectrum = box.view();
  const auto operations = operations_.view();
  const auto miller = grid_.g_vectors().miller;
  const Int3 shape = grid_.shape();
  parallel_for(grid_.executor(), field.extents(), [=] SWELL_KERNEL(Index g, Index c) {
    Complex<double> sum{0};
    for (Index i = 0; i < operations.size(); ++i) {
      const Int3 m = operations[i].on_miller * miller[g];
      // In a cell that is only nearly symmetric, an image can lie just outside the sphere.
      if (2 * std::abs(m.x) > shape.x || 2 * std::abs(m.y) > shape.y ||
          2 * std::abs(m.z) > shape.z) {
        continue;
      }
      const Index at = spectrum_index(shape, m.x >= 0 ? m : -m);
      Complex<double> image = spectrum(at, c);
      if (field.extent(1) == 4 && c > 0) {
        const Vec3 row = operations[i].on_moments[c - 1];
        image = row.x * spectrum(at, 1) + row.y * spectrum(at, 2) + row.z * spectrum(at, 3);
      }
      if (m.x < 0) image = conj(image);
      const double turns = dot(to_real(miller[g]), operations[i].translation);
      sum += turns == 0 ? image : image * cis(-2 * pi * turns);
    }
    field(g, c) = sum / static_cast<double>(operations.size());
  });
}

}  // namespace swell
