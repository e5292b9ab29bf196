#include "hamiltonian/site_symmetrizer.hpp"

#include "core/parallel.hpp"

namespace swell {

SiteSymmetrizer::SiteSymmetrizer(const Basis& basis, const Projectors& projectors,
                                 const Symmetry& group)
    : projectors_{projectors} {
  const Mat3 to_cartesian = transpose(basis.lattice().vectors);
  std::vector<double> rotations;
  std::vector<int> images;
  std::vector<Mat3> on_moments;
  for (const SymmetryOperation& operation : group) {
    const Mat3 R = to_cartesian * to_real(operation.rotation) * inverse(to_cartesian);
    const std::vector<double> D = harmonic_rotation(max_angular_momentum, inverse(R));
    rotations.insert(rotations.end(), D.begin(), D.end());
    images.insert(images.end(), operation.atom_image.begin(), operation.atom_image.end());
    on_moments.push_back(inverse(acting_on_moments(operation, basis.lattice())));
  }
  on_moments_ = to_device(basis.executor(), on_moments);
  const Index n = square(max_angular_momentum + 1);
  rotations_ = to_device<3>(basis.executor(), rotations, {n, n, std::ssize(group)});
  images_ =
      to_device<2>(basis.executor(), images, {std::ssize(group[0].atom_image), std::ssize(group)});
}

SiteMatrices SiteSymmetrizer::symmetrized(const SiteMatrices& occupancies) const {
  SiteMatrices result{occupancies.executor(), occupancies.extents()};
  const auto average = result.view();
  const auto rho = occupancies.view();
  const auto layout = projectors_.layout();
  const auto D = rotations_.view();
  const auto images = images_.view();
  const auto on_moments = on_moments_.view();
  parallel_for(result.executor(), result.extents(), [=] SWELL_KERNEL(Index e, Index spin) {
    const auto a = layout.projectors[layout.elements[e].i];
    const auto b = layout.projectors[layout.elements[e].j];
    const auto site = layout.sites[a.atom];
    double sum = 0;
    for (Index R = 0; R < images.extent(1); ++R) {
      const Index image = e - site.first_element + layout.sites[images(a.atom, R)].first_element;
      for (int i = square(a.l); i < square(a.l + 1); ++i) {
        for (int j = square(b.l); j < square(b.l + 1); ++j) {
          const Index at = image + (i - a.lm) + site.size * (j - b.lm);
          const double value =
              rho.extent(1) == 4 && spin > 0
                  ? dot(on_moments[R][spin - 1], Vec3{rho(at, 1), rho(at, 2), rho(at, 3)})
                  : rho(at, spin);
          sum += D(a.lm, i, R) * D(b.lm, j, R) * value;
        }
      }
    }
    average(e, spin) = sum / static_cast<double>(images.extent(1));
  });
  return result;
}

}  // namespace swell
