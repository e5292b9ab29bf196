// libswell_d3.so. It is built only where s-dftd3 is found, but the linter reads it everywhere.
#if __has_include(<s-dftd3.h>)

#include <s-dftd3.h>

#include <array>
#include <cmath>

#include "core/error.hpp"
#include "hamiltonian/dispersion_d3.hpp"

namespace swell {
namespace {

/// The library's objects for one evaluation.
class Handles {
 public:
  Handles() = default;
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    dftd3_delete_model(&model_);
    dftd3_delete_structure(&structure_);
    dftd3_delete_param(&parameters_);
    dftd3_delete_error(&error_);
  }

  void load_parameters(const GrimmeD3& d3) {
    constexpr std::array loaders{dftd3_load_zero_damping, dftd3_load_rational_damping,
                                 dftd3_load_mzero_damping, dftd3_load_mrational_damping};
    std::string name = d3.functional;
    parameters_ = loaders.at(static_cast<int>(d3.damping))(error_, name.data(), d3.three_body);
    if (dftd3_check_error(error_) == 0) return;
    throw InputError{"DFT-D3 has no parameters for the functional '" + name +
                     "' with this damping. Choose another input_dft or dftd3_version."};
  }

  void load_crystal(const GrimmeD3& d3, const Crystal& crystal) {
    std::vector<int> numbers;
    std::vector<Vec3> positions;
    for (const Atom& atom : crystal.atoms) {
      numbers.push_back(d3.atomic_numbers[atom.species]);
      positions.push_back(crystal.lattice.cartesian(folded(atom.position)));
    }
    n_atoms_ = static_cast<int>(numbers.size());
    constexpr std::array periodic{true, true, true};
    structure_ = dftd3_new_structure(error_, n_atoms_, numbers.data(), &positions[0].x,
                                     &crystal.lattice.vectors.x.x, periodic.data());
    check();
    model_ = dftd3_new_d3_model(error_, structure_);
    check();
    // pw.x's ranges of pairs, of triples and of coordination numbers.
    dftd3_set_model_realspace_cutoff(error_, model_, std::sqrt(9000.0), 40, 40);
    check();
  }

  IonicEnergy evaluate() const {
    IonicEnergy result{.forces = Forces(n_atoms_)};
    dftd3_get_dispersion(error_, structure_, model_, parameters_, &result.energy,
                         &result.forces[0].x, &result.strain_derivative.x.x);
    check();
    for (Vec3& gradient : result.forces) gradient = -gradient;
    return result;
  }

 private:
  void check() const {
    if (dftd3_check_error(error_) == 0) return;
    std::array<char, 512> message{};
    const int size = message.size() - 1;
    dftd3_get_error(error_, message.data(), &size);
    throw NumericalError{std::string{"s-dftd3: "} + message.data()};
  }

  dftd3_error error_ = dftd3_new_error();
  dftd3_param parameters_ = nullptr;
  dftd3_structure structure_ = nullptr;
  dftd3_model model_ = nullptr;
  int n_atoms_ = 0;
};

}  // namespace
}  // namespace swell

void swell_d3(const swell::GrimmeD3& d3, const swell::Crystal& crystal,
              swell::IonicEnergy& result) {
  swell::Handles library;
  library.load_parameters(d3);
  if (crystal.atoms.empty()) return;
  library.load_crystal(d3, crystal);
  result = library.evaluate();
}

#endif
