// Small calculations for the tests of the physics.
//
// These tests are linked twice: against the CPU's kernels, and against the GPU's.
#pragma once

#include <string>
#include <vector>

#include "hamiltonian/hamiltonian.hpp"
#include "io/input.hpp"
#include "scf/calculation.hpp"
#include "support/executors.hpp"

namespace swell::test {

/// The device whose kernels this program was linked against.
Memory linked_device();

class OnLinkedDevice : public OnDevice {
 protected:
  void SetUp() override { open(linked_device()); }
};

/// The parts of an input in which the tests differ.
struct Model {
  std::string name;
  /// Files of Debian's quantum-espresso-data, or built-in names.
  std::string carbon;
  std::string silicon;
  std::string system;
  std::string kpoints = "gamma";
  std::string cards;
};

inline const std::string two_kpoints = "crystal\n2\n0.1 0.2 0.3 1\n0.4 -0.2 0.0 2";
inline const std::string magnetic =
    "nspin=2, starting_magnetization(1)=0.5, occupations='smearing', degauss=0.03";

/// Silicon carbide, so distorted that no force or stress vanishes by symmetry. Species 1 may be
/// any element that the file holds.
inline Calculation distorted_crystal(const Model& model) {
  const std::string text =
      "&control pseudo_dir='/usr/share/espresso/pseudo', tprnfor=.true., tstress=.true. /\n"
      "&system ibrav=0, nat=3, ntyp=2, ecutwfc=9, nosym=.true., " +
      model.system +
      " /\n"
      "&electrons conv_thr=1e-13 /\n"
      "ATOMIC_SPECIES\nC 12 " +
      model.carbon + "\nSi 28 " + model.silicon +
      "\n"
      "CELL_PARAMETERS bohr\n6.1 0.3 -0.2\n0.5 5.6 0.4\n-0.3 0.2 6.6\n"
      "ATOMIC_POSITIONS crystal\nC 0.03 0.08 0.01\nSi 0.45 0.38 0.30\nC 0.12 0.55 0.66\n"
      "K_POINTS " +
      model.kpoints + "\n" + model.cards;
  return read_job(text, model.name, {}).calculation;
}

inline std::vector<Model> norm_conserving_models() {
  return {{"real_lda", "gth-lda", "gth-lda", ""},
          {"spin_gga_core_correction", "Fe.pbe-mt_fhi.UPF", "gth-pbe", magnetic + ", ecutrho=50",
           two_kpoints},
          {"libxc", "gth-pbe", "gth-pbe", "input_dft='blyp'", two_kpoints}};
}

inline std::vector<Model> augmented_models() {
  return {{"ultrasoft_real", "C.pbe-van_bm.UPF", "Si.pbe-nl-rrkjus_psl.1.0.0.UPF", "ecutrho=70"},
          {"ultrasoft_spin", "C.pbe-rrkjus.UPF", "gth-pbe", magnetic + ", ecutrho=60", two_kpoints},
          {"paw_real_lda", "O.pz-kjpaw.UPF", "gth-lda", "ecutrho=60"},
          {"paw_spin_gga", "C.pbe-n-kjpaw_psl.0.1.UPF", "Si.pbe-nl-rrkjus_psl.1.0.0.UPF",
           magnetic + ", ecutrho=60", two_kpoints}};
}

inline std::vector<Model> hubbard_models() {
  const std::string shells = "\nU C-2p 6\nU Si-3s 3\n";
  return {{"real_atomic", "gth-lda", "gth-lda", "", "gamma", "HUBBARD atomic" + shells},
          {"spin_ortho_d", "Fe.pbe-mt_fhi.UPF", "gth-pbe", magnetic, two_kpoints,
           "HUBBARD ortho-atomic\nU C-3d 5\n"},
          {"ultrasoft_atomic", "C.pbe-rrkjus.UPF", "gth-pbe", "ecutrho=50", two_kpoints,
           "HUBBARD atomic" + shells},
          {"ultrasoft_ortho", "C.pbe-rrkjus.UPF", "gth-pbe", "ecutrho=50", two_kpoints,
           "HUBBARD ortho-atomic" + shells},
          {"paw_real_ortho", "O.pz-kjpaw.UPF", "gth-lda", "ecutrho=50", "gamma",
           "HUBBARD ortho-atomic" + shells}};
}

inline std::vector<Model> spinor_models() {
  const std::string spin_orbit = "noncolin=.true., lspinorb=.true., ";
  const std::string canted =
      "starting_magnetization(1)=0.5, angle1(1)=50, angle2(1)=20, starting_magnetization(2)=0.3, "
      "angle1(2)=20, angle2(2)=100, occupations='smearing', degauss=0.03, ecutrho=60";
  return {{"spin_orbit_ultrasoft", "C.pbe-rrkjus.UPF", "Pt.rel-pbe-n-rrkjus.UPF",
           spin_orbit + "ecutrho=50"},
          {"noncollinear_paw_spin_orbit", "C.pbe-n-kjpaw_psl.0.1.UPF", "Si.rel-pbe-rrkj.UPF",
           spin_orbit + canted, two_kpoints}};
}

inline std::vector<Model> all_models() {
  std::vector<Model> models = norm_conserving_models();
  for (const Model& model : spinor_models()) models.push_back(model);
  for (const Model& model : augmented_models()) models.push_back(model);
  return models;
}

class WithModel : public OnLinkedDevice, public testing::WithParamInterface<Model> {};

inline std::string model_name(const testing::TestParamInfo<Model>& info) { return info.param.name; }

/// All blocks and all projectors at once.
inline Batching unlimited(Precision precision = Precision::mixed) {
  return {.batch_size = 1000, .atoms_per_chunk = 1000, .precision = precision};
}

/// A calculation's functional, for a crystal that may have been moved or strained from its own.
struct System {
  System(const Executor& exec, const Calculation& calculation, const Crystal& crystal,
         const Batching& batching = unlimited())
      : basis{exec, crystal.lattice, calculation.crystal.lattice, calculation.discretization,
              batching},
        problem{basis,
                crystal.atoms,
                calculation.species,
                calculation.symmetry,
                calculation.functional,
                calculation.long_range} {}

  Basis basis;
  KohnSham problem;
};

}  // namespace swell::test
