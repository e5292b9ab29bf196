// Bad input gets its line, its cause and a remedy, and nothing else can happen to it.
#include <cmath>
#include <random>

#include "io/input_support.hpp"

namespace swell::test {
namespace {

/// Line 0 stands for the whole file.
void expect_error(std::initializer_list<Edit> edits, int line, const char* words) {
  std::string message = "no error";
  try {
    read_silicon(edits);
  } catch (const InputError& error) {
    message = error.what();
  }
  EXPECT_THAT(message, testing::StartsWith(to_string(Location{"si.in", line}) + ": ")) << words;
  EXPECT_THAT(message, testing::HasSubstr(words));
}

/// For keywords added to line 8, in &system.
void expect_refusal(std::string_view keywords, const char* words) {
  expect_error({{"ntyp = 1", "ntyp = 1, @"}, {"@", keywords}}, 8, words);
}

constexpr std::string_view mesh = "automatic\n  2 2 2 0 0 0";

TEST(BadInput, Motion) {
  const auto expect = [](std::string_view task, std::string_view namelist, std::string_view card,
                         int line, const char* words) {
    expect_error({{"scf", task},
                  {"&electrons", "@ &electrons"},
                  {"@", namelist},
                  {"K_P", "@K_P"},
                  {"@", card}},
                 line, words);
  };
  const char* const from_input = "&ions ion_velocities = 'from_input' /\n";
  expect("vc-relax", "&cell cell_dofree = '2Dxz' /\n", "", 11, "Did you mean 2Dxy?");
  expect("vc-relax", "&cell cell_dofree = '2Dshape' /\n", "", 11, "in the xy plane");
  expect("vc-relax", "&cell cell_dynamics = 'pr' /\n", "", 11, "not supported yet");
  expect("relax", "&ions ion_dynamics = 'verlet' /\n", "", 11, "with calculation = 'relax'");
  expect("relax", "", "CONSTRAINTS\n1\n'distance' 1 2\n", 19, "CONSTRAINTS card is not supported");
  expect("md", "&ions ion_temperature = 'nose' /\n", "", 11, "not supported yet");
  expect("md", "&ions ion_temperature = 'svr', nraise = 0 /\n", "", 11, "at least 1");
  expect("md", from_input, "", 11, "needs an ATOMIC_VELOCITIES card");
  expect("md", from_input, "ATOMIC_VELOCITIES\nSi 0 0 0\n", 20, "ends after 1 of 2 lines");
  expect("md", from_input, "ATOMIC_VELOCITIES\nSi 0 0 0\nC 0 0 0\n", 22, "in the same order");
}

TEST(BadInput, Syntax) {
  expect_error({{"12.0\n/", "12.0"}}, 4, "&SYSTEM is not closed");
  expect_error({{"e-10\n/", "e-10"}}, 11, "not closed before 'ATOMIC_SPECIES'");
  expect_error({{"&control", "control"}}, 3, "never opened");
  expect_error({{"&electrons", "&electron"}}, 11, "Did you mean electrons?");
  expect_error({{"&electrons", "&system"}}, 11, "given twice");
  expect_error({{"'scf'", "'scf"}}, 2, "quote is not closed");
  expect_error({{"'scf'", "'scf', outdir = ./tmp/"}}, 2, "Put paths in quotes");
  expect_error({{"10.26", "41/4"}}, 6, "fractions as decimals");
  expect_error({{"10.26", "10,26"}}, 6, "decimal comma");
  expect_error({{"12.0", "12.0 Ry"}}, 9, "one value too many for ecutwfc");
  expect_error({{"12.0\n/", "12.0\n/\noccupations = 'smearing'"}}, 11, "outside every namelist");
  expect_error({{"Si 0.00", std::string_view{"\0", 1}}}, 0, "not plain text");
  EXPECT_THROW(read_job("", "empty.in"), InputError);
}

TEST(BadInput, Keywords) {
  expect_refusal("nbdn = 8", "Did you mean nbnd?");
  expect_refusal("mixing_bet = 0.3", "mixing_beta, in &ELECTRONS");
  expect_refusal("conv_thr = 1e-8", "Move it to &ELECTRONS");
  expect_refusal("nbnd = 4.5", "whole number");
  expect_refusal("nosym = 1", ".true. or .false.");
  expect_refusal("ecutrho = nan", "write a number");
  expect_refusal("nbnd(2) = 8", "not an array");
  expect_refusal("occupations = 'smeering'", "Did you mean smearing?");
  expect_refusal("input_dft = 'nonsense'", "input_dft");
  expect_error({{"nat = 2", ""}}, 4, "nat is missing");
  expect_error({{"ecutwfc = 12.0", ""}}, 4, "ecutwfc is missing");
}

TEST(BadInput, UnsupportedPhysicsIsRefusedByName) {
  for (const char* keyword :
       {"lforcet = .true.", "vdw_corr = 'xdm'", "Hubbard_J0(1) = 1", "assume_isolated = 'esm'",
        "occupations = 'from_input'", "qcutz = 150"}) {
    expect_refusal(keyword, (std::string{keyword} + " is not supported yet").c_str());
  }
  expect_refusal("Hubbard_V(1,2,1) = 1, Hubbard_V(1,1,1) = 0", "Hubbard_V = 1 is not supported");
  expect_error({{"'scf'", "'vc-md'"}}, 2, "'vc-md' is not supported yet");
  expect_error({{"K_P", "OCCUPATIONS\n2 2 2 2\nK_P"}}, 19, "OCCUPATIONS card is not supported");
  expect_error({{"crystal", "crystal_sg"}}, 16, "crystal_sg is not supported");
}

TEST(BadInput, Cards) {
  expect_error({{"nat = 2", "nat = 3"}}, 16, "ends after 2 of 3 lines");
  expect_error({{"nat = 2", "nat = 1"}}, 18, "a line too many");
  expect_error({{"Si 0.25", "si 0.25"}}, 18, "the label 'si'");
  expect_error({{"0.25 0.27 0.24", "1 0 -2"}}, 18, "overlaps atom 1");
  expect_error({{"0.25 0.27 0.24", "0,1 0,1 0,1"}}, 18, "decimal comma");
  expect_error({{"0.27 0.24", "0.27 0.24 1 2 1"}}, 18, "from 0 to 1");
  expect_error({{"crystal", "angstrem"}}, 16, "Did you mean angstrom?");
  expect_error({{"K_POINTS", "KPOINTS"}}, 19, "Did you mean K_POINTS?");
  expect_error({{"K_POINTS", "K POINTS"}}, 19, "Did you mean K_POINTS?");
  expect_error({{"K_POINTS", "K_POINTS gamma\nK_POINTS"}}, 20, "given twice");
  expect_error({{"2 0 0 0", "2"}}, 20, "three offsets");
  expect_error({{" automatic", ""}}, 20, "K_POINTS automatic");
  expect_error({{mesh, "crystal\n1\n0 0 0 0"}}, 19, "weights");
  expect_error({{mesh, "crystal_b\n2\ngG 4\nM 1"}}, 19, "gG, X, L, W, K, U, but not 'M'");
  expect_error({{"gth-lda", "gth-lda-q9"}}, 15, "species 'Si'");
  expect_error({{"gth-lda", "Si.absent.upf"}}, 15, "Si.absent.upf");
  expect_error({{"ntyp = 1", "ntyp = 2"}, {"gth-lda", "gth-lda\nC 12 gth-pbe"}}, 16, "input_dft");
}

TEST(BadInput, Cell) {
  constexpr Edit free{"ibrav = 2", "ibrav = 0"};
  constexpr Edit card{"K_P", "CELL_PARAMETERS bohr\n9 0 0\n0 9 0\n9 9 0\nK_P"};
  expect_error({free}, 5, "needs a CELL_PARAMETERS card");
  expect_error({card}, 19, "ibrav = 2 both give");
  expect_error({free, card}, 19, "celldm(1) both give");
  expect_error({free, card, {"celldm(1) = 10.26", ""}}, 19, "flat cell");
  expect_error({{"ibrav = 2", "ibrav = 4"}}, 6, "celldm(3)");
  expect_refusal("A = 5.43", "A and celldm(1)");
}

TEST(BadInput, Electrons) {
  expect_refusal("nbnd = 3", "Set it to 4 or more");
  expect_refusal("nbnd = 170", "plane waves");
  expect_refusal("tot_charge = 8", "leave 0");
  expect_refusal("tot_charge = 1, occupations = 'fixed'", "whole number of bands");
  expect_refusal("occupations = 'smearing'", "Set degauss");
  expect_refusal("nspin = 2", "starting_magnetization");
  expect_refusal("nspin = 2, starting_magnetization = 0.5", "needs tot_magnetization");
  expect_refusal("nspin = 2, tot_magnetization = 1", "4.5 up and 3.5 down");
  expect_refusal("nspin = 2, tot_magnetization = 10", "more than 8 electrons");
  expect_refusal("tot_magnetization = 2", "needs nspin = 2");
  expect_refusal("ecutrho = 8", "must be above ecutwfc");
  expect_refusal("nr1 = 14, nr2 = 15, nr3 = 15", "15 or more");
  // pw.x finds 169 plane waves at Γ.
  expect_error({{mesh, "gamma"}, {"nat", "nbnd = 170, nat"}}, 7, "only 169 plane waves");
}

TEST(BadInput, AbsurdSizesAreRefusedBeforeAnythingIsBuilt) {
  expect_error({{"12.0", "120000"}}, 9, "at most 5000");
  expect_error({{"10.26", "5000"}}, 9, "FFT grid");
  expect_error({{"10.26", "1e300"}}, 6, "bohr long");
  expect_error({{"nat = 2", "nat = 2000000000"}}, 7, "at most 10000");
  expect_error({{"2 2 2", "9999 9999 9999"}}, 19, "limit");
  expect_error({{mesh, "crystal_b\n2\n0 0 0 999999\n1 0 0 1"}}, 19, "limit");
  expect_refusal("celldm(2000000000) = 1", "from 1 to 6");
  expect_refusal("celldm = 2000000000*1", "too many");
  expect_refusal("tot_charge = -1e300", "at most");
  expect_refusal("nr1 = 4000, nr2 = 4000, nr3 = 4000", "FFT grid");
}

void damage(std::string& text, std::mt19937& random) {
  constexpr std::string_view scraps[] = {"\n",
                                         " ",
                                         ",",
                                         "/",
                                         "=",
                                         "'",
                                         "’",
                                         "(",
                                         ")",
                                         "*",
                                         "&",
                                         "!",
                                         "-",
                                         ".",
                                         "0",
                                         "9",
                                         "e9",
                                         "d-300",
                                         "1e308",
                                         "nan",
                                         "\xff",
                                         ":",
                                         "^",
                                         "&end",
                                         "3*",
                                         " A=5 ",
                                         " nspin=2 ",
                                         " nbnd=9 ",
                                         " ibrav=14 ",
                                         " tot_charge=-.5 ",
                                         "\nK_POINTS crystal_b\n",
                                         "\nCELL_PARAMETERS\n"};
  const std::size_t place = random() % (text.size() + 1);
  const std::string_view scrap = scraps[random() % std::size(scraps)];
  switch (random() % 4) {
    case 0:
      text.insert(place, scrap);
      break;
    case 1:
      text.replace(place, 1, scrap);
      break;
    case 2:
      text.erase(place, 1 + random() % 12);
      break;
    default:
      text.insert(random() % (text.size() + 1), text.substr(place, random() % 30));
  }
}

bool is_runnable(const Calculation& calculation) {
  double weight = 0;
  for (const KPoint& k : calculation.discretization.kpoints) weight += k.weight;
  const Electrons& electrons = calculation.electrons;
  return std::abs(weight - 1) < 1e-9 && std::isnormal(calculation.crystal.lattice.volume()) &&
         electrons.count > 0 && electrons.count <= 2 * electrons.n_bands &&
         !calculation.symmetry.empty();
}

TEST(BadInput, AnyDamageGivesAJobOrAnInputError) {
  const std::string originals[] = {
      silicon_with({}),
      silicon_with({{"ibrav = 2", "ibrav = 0, occupations = 'smearing', degauss = 0.02"},
                    {"K_P", "CELL_PARAMETERS alat\n-.5 0 .5\n0 .5 .5\n-.5 1/2 0\nK_P"},
                    {mesh, "tpiba_b\n3\n0 0 0 2\n0 1 0 1\ngG 1"}})};
  std::mt19937 random{1};
  int n_jobs = 0;
  int n_errors = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = originals[trial % 2];
    for (int i = 0; i <= trial % 3; ++i) damage(text, random);
    try {
      EXPECT_TRUE(is_runnable(read_job(text, "si.in").calculation)) << text;
      ++n_jobs;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::StartsWith("si.in:")) << text;
      ++n_errors;
    }
  }
  EXPECT_GT(n_jobs, 50);
  EXPECT_GT(n_errors, 1000);
}

}  // namespace
}  // namespace swell::test
