#include "hamiltonian/multipoles.hpp"

#include <algorithm>

#include "basis/radial_table.hpp"
#include "linalg/gemm.hpp"

namespace swell {
namespace {

using Channels = std::vector<const AugmentationChannel*>;

Channels even_first(const Augmentation& augmentation) {
  Channels channels;
  for (const AugmentationChannel& channel : augmentation.channels) channels.push_back(&channel);
  std::stable_partition(channels.begin(), channels.end(),
                        [](const AugmentationChannel* channel) { return channel->l % 2 == 0; });
  return channels;
}

AtomicShapes shapes_of(const Basis& basis, const Pseudopotential& pseudo,
                       const Augmentation& augmentation, const Channels& channels) {
  const Index n_q = table_length(basis.reach());
  const std::vector<double> in_file_order = augmentation_tables(pseudo, n_q);
  std::vector<int> l;
  std::vector<double> tables;
  for (const AugmentationChannel* channel : channels) {
    const auto table = in_file_order.begin() + n_q * (channel - augmentation.channels.data());
    tables.insert(tables.end(), table, table + n_q);
    l.push_back(channel->l);
  }
  return {basis.executor(), l, tables};
}

}  // namespace

Multipoles::Multipoles(const Basis& basis, const Projectors& projectors, int species,
                       const Pseudopotential& pseudo, const Augmentation& augmentation)
    : projectors_{projectors},
      species_{species},
      channels_{even_first(augmentation)},
      shapes_{shapes_of(basis, pseudo, augmentation, channels_)},
      n_even_{std::count_if(shapes_.functions().begin(), shapes_.functions().end(),
                            [](const auto& function) { return function.l % 2 == 0; })} {
  static const GauntCoefficients gaunt{max_angular_momentum};
  const auto& beta = projectors.functions().shapes(species).functions();
  std::vector<double> matrix;
  for (const auto& b : beta) {
    for (const auto& a : beta) {
      for (const auto& function : shapes_.functions()) {
        const AugmentationChannel& channel = *channels_[function.radial];
        const bool matches =
            channel.i == std::min(a.radial, b.radial) && channel.j == std::max(a.radial, b.radial);
        matrix.push_back(matches ? gaunt(a.lm, b.lm, function.lm) : 0);
      }
    }
  }
  gaunt_ = to_device<3>(basis.executor(), matrix, {size(), square(std::ssize(beta)), 1});
}

Array<double, 2> Multipoles::coefficients(const SiteMatrices& occupancies) const {
  const auto rho = projectors_.of_species(species_, occupancies.view());
  Array<double, 2> c{gaunt_.executor(), {size(), rho.extent(1) * rho.extent(2)}};
  linalg::gemm(c.executor(), linalg::Op::none, linalg::Op::none, 1, gaunt_.view(), rho, 0,
               c.view().reshaped(size(), rho.extent(1), rho.extent(2)));
  return c;
}

void Multipoles::add_couplings(MatrixView<const double> derivatives,
                               SiteMatrices& couplings) const {
  const auto D = projectors_.of_species(species_, couplings.view());
  linalg::gemm(gaunt_.executor(), linalg::Op::adjoint, linalg::Op::none, 1, gaunt_.view(),
               derivatives.reshaped(size(), D.extent(1), D.extent(2)), 1, D);
}

}  // namespace swell
