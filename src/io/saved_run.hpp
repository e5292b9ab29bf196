// Reads a result or a checkpoint back.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "io/hdf5.hpp"
#include "scf/calculation.hpp"
#include "scf/results.hpp"

namespace swell {

/// Copies share the open file. Every function throws InputError if it is foreign, damaged or too
/// new, and returns only finite numbers in arrays whose sizes agree.
class SavedRun {
 public:
  explicit SavedRun(std::string path);

  const std::string& path() const { return path_; }
  /// The attributes `calculation` and `status`.
  const std::string& kind() const { return kind_; }
  const std::string& status() const { return status_; }
  /// The crystal, discretization and electrons; of the functional its name; of each species its
  /// label and its pseudopotential's name and checksum.
  const Calculation& system() const { return system_; }

  /// Tests the checksums of all datasets. Reading one tests its own.
  void verify() const;

  /// That of the orbitals, with its occupancies.
  DensityCoefficients density() const;
  /// The input of the next SCF step if the file has one, or else density().
  DensityCoefficients next_density() const;
  bool has_orbitals() const;
  OrbitalSource orbitals() const;
  OrbitalCoefficients orbitals(int spin, int k) const { return orbitals()(spin, k); }
  std::vector<ScfStep> history() const;
  /// Empty in a result.
  MixerHistory mixer() const;

  /// Returns function(file), and reports an hdf5::Error in it as damage.
  template <class Function>
  auto read(Function function) const {
    try {
      return function(*file_);
    } catch (const hdf5::Error& error) {
      throw damaged(error.what());
    }
  }

 private:
  InputError damaged(const std::string& reason) const;

  std::string path_;
  std::shared_ptr<const hdf5::Reader> file_;
  std::string kind_;
  std::string status_;
  Calculation system_;
};

}  // namespace swell
