// The group /ions of a result or a checkpoint.
#pragma once

#include "io/hdf5.hpp"
#include "io/input.hpp"

namespace swell {

/// For a job whose ions move.
void write_ionic_history(hdf5::Writer& file, const Job& job);

/// For the atoms of the file's /structure. Throws hdf5::Error.
IonicState read_ionic_history(const hdf5::Reader& file, const std::vector<Atom>& atoms);

}  // namespace swell
