// What an input means: its spellings, its units and pw.x's defaults.
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "core/units.hpp"
#include "crystal/bravais.hpp"
#include "io/input_support.hpp"
#include "io/pw/keywords.hpp"
#include "io/pw/numbers.hpp"
#include "io/pw/special_points.hpp"
#include "io/pw/text.hpp"

namespace swell::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr Edit ideal{"0.27 0.24", "0.25 0.25"};
constexpr Edit smeared{"nat", "occupations = 'smearing', degauss = 0.02, nat"};
constexpr std::string_view mesh = "automatic\n  2 2 2 0 0 0";
constexpr std::string_view second_atom = "0.25 0.27 0.24";

/// Everything that the spellings below could change.
std::vector<double> figures(const Job& job) {
  const Calculation& calculation = job.calculation;
  std::vector<double> all{calculation.discretization.wave_cutoff,
                          calculation.discretization.density_cutoff,
                          calculation.electrons.count,
                          1.0 * calculation.electrons.n_bands,
                          1e10 * calculation.scf.tolerance,
                          calculation.species[0].mass};
  const auto add = [&](Vec3 v) { all.insert(all.end(), {v.x, v.y, v.z}); };
  for (int axis = 0; axis < 3; ++axis) add(calculation.crystal.lattice.vectors[axis]);
  for (const Atom& atom : calculation.crystal.atoms) add(atom.position);
  for (const KPoint& k : calculation.discretization.kpoints) add(k.weight * k.position);
  add(to_real(calculation.discretization.grid));
  return all;
}

void expect_same(std::initializer_list<Edit> edits, std::initializer_list<Edit> reference = {}) {
  SCOPED_TRACE(silicon_with(edits));
  const Job job = read_silicon(edits);
  // Lengths in ångström are written with eleven digits.
  EXPECT_THAT(figures(job),
              testing::Pointwise(testing::DoubleNear(1e-9), figures(read_silicon(reference))));
  EXPECT_THAT(job.warnings, testing::IsEmpty());
}

TEST(Input, ResolvesSiliconInHartreeUnits) {
  const Job job = read_silicon();
  const Calculation& calculation = job.calculation;
  EXPECT_NEAR(calculation.crystal.lattice.volume(), 10.26 * 10.26 * 10.26 / 4, 1e-10);
  EXPECT_EQ(job.alat, 10.26);
  EXPECT_EQ(calculation.discretization.wave_cutoff, 6);
  EXPECT_EQ(calculation.discretization.density_cutoff, 24);
  EXPECT_EQ(calculation.discretization.grid, (Int3{15, 15, 15}));
  EXPECT_EQ(calculation.discretization.kpoints.size(), 6);
  EXPECT_EQ(calculation.symmetry.size(), 2);
  EXPECT_EQ(calculation.electrons.count, 8);
  EXPECT_EQ(calculation.electrons.n_bands, 4);
  EXPECT_EQ(calculation.electrons.smearing, Smearing::none);
  EXPECT_EQ(calculation.scf.tolerance, 0.5e-10);
  EXPECT_FALSE(calculation.functional.uses_gradient());
  EXPECT_EQ(to_string(job.cutoff_location), "si.in:9");
  EXPECT_EQ(job.text, silicon_input);
}

TEST(Input, FollowsFortranInNamelists) {
  expect_same({{"\n  nat = 2\n  ntyp = 1\n ", ",nat=+2,ntyp=1"}, {"12.0\n/", "12,/"}});
  expect_same({{"'scf'\n/\n&system", "\"SCF\" / &SYSTEM"}, {"ecutwfc", "ECUTWFC"}});
  expect_same({{"\n/", "\n&end"}});
  expect_same({{"&", "$"}, {"\n/", " $END"}});
  expect_same({{"ecutwfc =", "ecutwfc = 99, ecutwfc ="}});
  expect_same({{"celldm(1) = 10.26", "celldm = 1.026D+01, 5*0"}});
  expect_same({{"celldm(1) = 10.26", "celldm ( 1:2 ) =\n 10.26\n 0., celldm = ,0"}});
  expect_same({{"1.0e-10", "1.0-10"}});
  expect_same({{"ATOMIC_SPECIES", "&ions\n/\n&cell press = 5 /\n&fcp\n/\n/\nATOMIC_SPECIES"}});
  expect_same({{"nat", "nosym = F, noinv = .False., noncolin = false, nspin = 1, edir = 3, nat"}});
}

TEST(Input, ForgivesEditorsAndPastedText) {
  expect_same({{"\n", "\r\n"}, {"&control", "\ufeff&control"}});
  expect_same({{"\n", "\r"}, {" ", "\t"}});
  expect_same({{"'scf'", "‘scf’"}, {"e-10", "e−10"}, {" ", "\u00a0"}, {"gth-", "gth–"}});
  expect_same({{"\n", " ! it's a / remark\n\n# another\n"}});
  expect_same({{"&control", "Ann's run, a = 10.26\nHubbard U comes later\n&control"}});
  expect_same({{"crystal", "{Crystal}"}, {"K_POINTS automatic", "k_points(automatic)"}});
  expect_same({{"gth-lda", "'gth-lda'"}, {"2 2 2 0 0 0\n", "2,2,2, 0,0,0"}});
}

TEST(Input, KeepsStringsAsWritten) {
  const auto title = [](std::string_view line) {
    return read_silicon({{"calculation = 'scf'", line}}).title;
  };
  EXPECT_EQ(title("title = 'Si 1/4, &system ! # later'"), "Si 1/4, &system ! # later");
  EXPECT_EQ(title("title = 'Ann''s \"Si\"'"), "Ann's \"Si\"");
  EXPECT_EQ(title("title = 'the boys’ run – 2'"), "the boys’ run – 2");
  EXPECT_EQ(title("title = 'half curly’, prefix = 'si'"), "half curly");
}

TEST(Input, ConvertsEveryUnit) {
  expect_same({{"celldm(1) = 10.26", "A = 5.42935818386"}});
  expect_same({{second_atom, "1/4 (30-3)/10^2 1/4-1d-2"}});
  expect_same({{second_atom, "0.25 0.27 0.24 0 1 0"}});
  expect_same({{" crystal", ""}, {second_atom, "-0.245 0.255 0.260"}});
  expect_same({{"crystal", "bohr"}, {second_atom, "-2.5137 2.6163 2.6676"}});
  expect_same({{"crystal", "angstrom"}, {second_atom, "-1.3301927550 1.3844863369 1.4116331278"}});

  constexpr Edit free{"ibrav = 2", "ibrav = 0"};
  constexpr Edit unsized{"celldm(1) = 10.26", ""};
  expect_same({free, {"K_P", "CELL_PARAMETERS\n-.5 0 .5\n0 .5 .5\n-.5 .5 0\nK_P"}});
  expect_same(
      {free, unsized, {"K_P", "CELL_PARAMETERS (alat= 10.26)\n-.5 0 .5\n0 .5 .5\n-.5 .5 0\nK_P"}});
  expect_same(
      {free, unsized, {"K_P", "CELL_PARAMETERS\n-x 0 x\n0 x x\n-x x 0\nK_P"}, {"x", "5.13"}});
  expect_same({free,
               unsized,
               {"K_P", "CELL_PARAMETERS angstrom\n-x 0 x\n0 x x\n-x x 0\nK_P"},
               {"x", "2.71467909193"}});
}

TEST(Input, NamesEachCosineByItsAxes) {
  const auto cosines = [](std::string_view ibrav) {
    const Mat3 a = read_silicon({{"ibrav = 2", ibrav},
                                 {"celldm(1) = 10.26", "A=4 B=5 C=6 cosAB=.1 cosAC=.2 cosBC=.3"}})
                       .calculation.crystal.lattice.vectors /
                   units::angstrom;
    return Vec3{dot(a.x, a.y) / (4 * 5), dot(a.x, a.z) / (4 * 6), dot(a.y, a.z) / (5 * 6)};
  };
  EXPECT_LT(norm(cosines("ibrav = 14") - Vec3{0.1, 0.2, 0.3}), 1e-12);
  EXPECT_LT(norm(cosines("ibrav = 12") - Vec3{0.1, 0, 0}), 1e-12);
  EXPECT_LT(norm(cosines("ibrav = -12") - Vec3{0, 0.2, 0}), 1e-12);
}

TEST(Input, ReadsEveryFormOfKPoints) {
  constexpr Edit list{mesh, "crystal\n3\n0 0 0 2\n0 .25 .25 2\n0 .5 .5 2"};
  expect_same({{mesh, "\n3\n0 0 0 1\n0 .5 0 1\n0 1 0 1"}}, {list});
  expect_same({{mesh, "tpiba_b\n2\n0 0 0 2 Gamma\n0 1 0 1 X"}}, {list});
  expect_same({{mesh, "crystal_b\n2\n0 0 0 2\n0 1/2 1/2 0"}}, {list});
  expect_same({{mesh, "tpiba_b\n2\ngG 2\nX 1"}}, {list});
  expect_same({{mesh, "crystal_c\n3\n0 0 0 1\n.5 0 0 2\n0 .5 0 2"}},
              {{mesh, "crystal\n4\n0 0 0 1\n0 .5 0 1\n.5 0 0 1\n.5 .5 0 1"}});
  for (const Job& job :
       {read_silicon({{mesh, "gamma"}}), read_silicon({{mesh, ""}, {"K_POINTS", ""}})}) {
    EXPECT_TRUE(job.calculation.discretization.real_orbitals);
    EXPECT_EQ(job.calculation.discretization.kpoints.size(), 1);
  }
}

// The figures in the next two tests are those that pw.x 7.5 prints.
TEST(Input, ChoosesGridsAndSymmetryAsPwDoes) {
  const auto expect = [](std::string_view keywords, int grid, int smooth, std::size_t symmetries) {
    const Calculation calculation =
        read_silicon({ideal, {"ntyp = 1", "ntyp = 1, @"}, {"@", keywords}}).calculation;
    EXPECT_EQ(calculation.discretization.grid.y, grid) << keywords;
    EXPECT_EQ(calculation.discretization.smooth_grid.y, smooth) << keywords;
    EXPECT_EQ(calculation.symmetry.size(), symmetries) << keywords;
  };
  expect("", 16, 16, 48);
  expect("nosym = T", 15, 15, 1);
  expect("nosym_evc = T", 16, 16, 1);
  expect("use_all_frac = T", 15, 15, 48);
  expect("force_symmorphic = T", 15, 15, 24);
  expect("nr1 = 16, nr2 = 20, nr3 = 24", 20, 20, 48);
  expect("nr2 = 20", 16, 16, 48);
  expect("nr1s = 20, nr2s = 20, nr3s = 20", 16, 16, 48);
  expect("ecutrho = 100, nr1 = 32, nr2 = 32, nr3 = 32", 32, 16, 48);
}

TEST(Input, CountsBandsAsPwDoes) {
  const auto bands = [](Edit occupations, std::string_view keywords) {
    return read_silicon({occupations, {"ntyp = 1", "ntyp = 1, @"}, {"@", keywords}})
        .calculation.electrons.n_bands;
  };
  EXPECT_EQ(bands(smeared, ""), 8);
  EXPECT_EQ(bands(smeared, "tot_charge = 1"), 8);
  EXPECT_EQ(bands(smeared, "tot_charge = -37"), 28);
  EXPECT_EQ(bands(smeared, "nspin = 2, tot_magnetization = 4"), 10);
  EXPECT_EQ(bands(ideal, "nspin = 2, tot_magnetization = -2"), 5);
  EXPECT_EQ(bands(ideal, "nbnd = 11"), 11);
}

TEST(Input, KnowsTheSmearingsByAllTheirNames) {
  const auto smearing = [](std::string_view name) {
    const Job job = read_silicon({smeared, {"ntyp", "smearing = '@', ntyp"}, {"@", name}});
    EXPECT_EQ(job.calculation.electrons.smearing_width, 0.01);
    return job.calculation.electrons.smearing;
  };
  EXPECT_EQ(smearing("gauss"), Smearing::gaussian);
  EXPECT_EQ(smearing("M-P"), Smearing::methfessel_paxton);
  EXPECT_EQ(smearing("cold"), Smearing::marzari_vanderbilt);
  EXPECT_EQ(smearing("fd"), Smearing::fermi_dirac);
}

TEST(Input, TakesStartingMagnetizationsAsMomentsIfAnyReachesOne) {
  const auto polarizations = [](std::string_view values) {
    const Job job = read_silicon({smeared,
                                  {"ntyp = 1", "ntyp = 2, nspin = 2, starting_magnetization = @"},
                                  {"@", values},
                                  {"gth-lda", "gth-lda\nO_dn 0 gth-lda"},
                                  {"Si 0.25", "O_dn 0.25"}});
    const std::vector<Species>& species = job.calculation.species;
    EXPECT_NEAR(species[1].mass, 16, 0.01);
    return std::pair{species[0].starting_polarization, species[1].starting_polarization};
  };
  EXPECT_EQ(polarizations("0.5, -0.75"), std::pair(0.5, -0.75));
  EXPECT_EQ(polarizations("1, -0.75"), std::pair(1.0 / 4, -0.75 / 6));
  EXPECT_EQ(polarizations("9"), std::pair(1.0, 0.0));
}

TEST(Input, HonoursWhatControlsTheRun) {
  const Job job = read_silicon(
      {{"'scf'",
        "'scf', title = 'T', prefix = 'si', outdir = 'out', nstep = 0, tprnfor = .t.,"
        "disk_io = 'none', verbosity = 'debug', max_seconds = 6d1"},
       {"conv_thr", "electron_maxstep = 7, scf_must_converge = F, diago_full_acc = T, conv_thr"},
       {"nat", "input_dft = 'pbe', nat"}},
      {.default_prefix = "stem"});
  EXPECT_EQ(job.title + job.prefix + job.outdir, "Tsiout");
  EXPECT_TRUE(job.dry_run && job.verbose && !job.saves_orbitals && !job.scf_must_converge);
  EXPECT_EQ(job.max_seconds, 60);
  EXPECT_EQ(job.calculation.scf.max_steps, 7);
  EXPECT_TRUE(job.calculation.scf.accurate_empty_bands);
  EXPECT_TRUE(job.calculation.wants_forces && !job.calculation.wants_stress);
  EXPECT_EQ(job.calculation.functional.name, "PBE");
  EXPECT_EQ(read_silicon().prefix, "pwscf");
  EXPECT_EQ(read_silicon({}, {.default_prefix = "stem"}).prefix, "stem");
}

TEST(Input, PrefersTheCommandLineToTheFileAndTheFileToTheEnvironment) {
  const auto place = [](std::string_view keywords, const InputOverrides& overrides) {
    std::string places = read_silicon({{"calculation = 'scf'", keywords}}, overrides).outdir;
    try {
      read_silicon({{"calculation = 'scf'", keywords}, {"gth-lda", "absent.upf"}}, overrides);
    } catch (const InputError& error) {
      places += error.what();
    }
    return places;
  };
  setenv("ESPRESSO_TMPDIR", "env", 1);
  setenv("ESPRESSO_PSEUDO", "env/", 1);
  constexpr std::string_view keywords = "outdir = 'file', pseudo_dir = 'file'";
  EXPECT_THAT(place("", {}), testing::MatchesRegex("env.* env/absent.upf.*"));
  EXPECT_THAT(place(keywords, {}), testing::MatchesRegex("file.* file/absent.upf.*"));
  EXPECT_THAT(place(keywords, {"flag", "flag"}), testing::MatchesRegex("flag.* flag/absent.upf.*"));
  unsetenv("ESPRESSO_TMPDIR");
  unsetenv("ESPRESSO_PSEUDO");
}

TEST(Input, TakesMissingCutoffsFromTheFiles) {
  const std::string file = "/usr/share/espresso/pseudo/Si.pbe-nl-rrkjus_psl.1.0.0.UPF";
  if (!std::ifstream{file}) GTEST_SKIP() << "needs the package quantum-espresso-data";
  const Calculation calculation =
      read_silicon({{"gth-lda", file}, {"ecutwfc = 12.0", ""}}).calculation;
  EXPECT_EQ(calculation.discretization.wave_cutoff,
            calculation.species[0].pseudo.suggested_wave_cutoff);
  EXPECT_EQ(calculation.discretization.density_cutoff,
            calculation.species[0].pseudo.suggested_density_cutoff);
  EXPECT_THAT(read_silicon({{"gth-lda", file}}).warnings,
              Contains(HasSubstr("si.in:9: ecutwfc = 12 Ry is below")));
}

TEST(Input, WarnsOfWhatIsLegalButLikelyAMistake) {
  const auto expect_warning = [](Edit edit, const std::string& words) {
    EXPECT_THAT(read_silicon({edit}).warnings, Contains(HasSubstr(words)));
  };
  expect_warning({"nat", "ecutrho = 30, nat"}, "below 4 times ecutwfc");
  expect_warning({"nat", "ecutrho = , nat"}, "ecutrho has no value");
  expect_warning({"nat", "degauss = 0.01, nat"}, "degauss has no effect");
  expect_warning({"nat", "starting_magnetization(1) = 0.5, nat"}, "needs nspin = 2");
  expect_warning({"crystal", "bohr"}, "bohr apart");
  expect_warning({"automatic", "gamma"}, "takes no points");
  expect_warning({"0 0 0\n", "0 0 0\nEOF\n"}, "si.in:21: 'EOF' belongs to no card");
}

TEST(Arithmetic, FollowsTheUsualPrecedence) {
  EXPECT_EQ(pw::parse_arithmetic("1+2*3-4/8"), 6.5);
  EXPECT_EQ(pw::parse_arithmetic("8/4/2-1-1"), -1);
  EXPECT_EQ(pw::parse_arithmetic("-2^2+2^-1*(1d1-4)"), -1);
  for (const char* bad :
       {"", "1/0", "1+", "(1", "1)", "2**3", "nan", "1/inf", "x^0", "1.2.3", "0x10"}) {
    EXPECT_EQ(pw::parse_arithmetic(bad), std::nullopt) << bad;
  }
}

TEST(Keywords, EachHasOneEntryAndIsAcceptedAtItsDefault) {
  std::set<std::string> seen;
  std::string text;
  for (const pw::KeywordTable& table : pw::keyword_tables()) {
    text.append("&").append(table.namelist).append("\n");
    for (const pw::Keyword& keyword : table.keywords) {
      const auto cause = pw::leading_name(keyword.condition);
      EXPECT_TRUE(cause.empty() || pw::find_keyword(cause) != nullptr) << keyword.names;
      for (const std::string_view name : pw::split(keyword.names)) {
        EXPECT_TRUE(seen.insert(pw::lower_case(name)).second) << name;
        if (keyword.default_value.empty()) continue;
        text.append(name).append(" = ").append(keyword.default_value).append("\n");
      }
    }
    if (table.namelist == "system")
      text += "ibrav = 2, celldm = 10.26, nat = 2, ntyp = 1, ecutwfc = 12\n";
    text += table.namelist == "electrons" ? "conv_thr = 1e-10 /\n" : "/\n";
  }
  text += silicon_input.substr(silicon_input.find("ATOMIC_SPECIES"));
  EXPECT_EQ(figures(read_job(text, "defaults.in")), figures(read_silicon()));
}

TEST(Keywords, ReferencePageIsCurrent) {
  std::ostringstream page;
  page << std::ifstream{SWELL_SOURCE_DIR "/docs/keywords.md"}.rdbuf();
  if (page.str() == keyword_reference()) return;
  const std::string fresh = testing::TempDir() + "keywords.md";
  std::ofstream{fresh} << keyword_reference();
  FAIL() << "the table has changed: copy " << fresh << " to docs/";
}

TEST(SpecialPoints, LieOnTheSurfaceOfTheBrillouinZone) {
  using Shape = std::array<double, 6>;
  for (const int ibrav : {1, 2, 3, 4, 5, 6, 7, 8, 9, -9, 10, 11}) {
    for (Shape celldm : {Shape{6, 1.1, 1.2, 0.3}, Shape{6, 1.6, 1.9, -0.2}}) {
      if (ibrav == 7 && celldm[3] > 0) celldm[2] = 0.8;
      const Lattice lattice = bravais_lattice(ibrav, celldm);
      const auto points = pw::special_points(ibrav, lattice);
      EXPECT_GE(points.size(), 3);
      for (const pw::SpecialPoint& point : points) {
        double nearest = 1e9;
        for (int i = 0; i < 27; ++i) {
          const Vec3 g = to_real(Int3{i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1});
          if (i != 13) nearest = std::min(nearest, norm(lattice.wave_vector(point.position - g)));
        }
        EXPECT_NEAR(norm(lattice.wave_vector(point.position)), nearest, 1e-12)
            << point.letter << " of ibrav = " << ibrav;
      }
    }
  }
}

}  // namespace
}  // namespace swell::test
