// Moves an atom of silicon with swell::swell, and compares the work with the change of energy.
#include <cmath>
#include <cstdio>

#include "io/input.hpp"
#include "workflow/scf_series.hpp"

constexpr const char* input = R"(
&system  ibrav = 2, celldm(1) = 10.26, nat = 2, ntyp = 1, ecutwfc = 10, nosym = .true.  /
&electrons  conv_thr = 1e-12  /
ATOMIC_SPECIES
  Si 28.085 gth-lda
ATOMIC_POSITIONS alat
  Si 0.00 0.00 0.00
  Si 0.26 0.25 0.25
K_POINTS automatic
  2 2 2 0 0 0
)";

int main() {
  using namespace swell;
  Calculation calculation = read_job(input, "silicon").calculation;
  const auto series = open_scf_series(Executor::cpu());
  const double before = series->solve(calculation, {}).energy;
  const Vec3 force = series->forces()[1];

  const Vec3 move{0.01, 0, 0};  // bohr
  calculation.crystal.atoms[1].position += calculation.crystal.lattice.fractional(move);
  const double change = series->solve(calculation, {}).energy - before;
  const double work = -dot(force + series->forces()[1], move) / 2;

  std::printf("energy change %.8f Ha, work %.8f Ha\n", change, work);
  return std::abs(change / work - 1) < 1e-3 ? 0 : 1;
}
