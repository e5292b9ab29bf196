#include "io/upf.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <sstream>

#include "core/error.hpp"
#include "io/upf_writer.hpp"
#include "pseudo/checksum.hpp"
#include "pseudo/gth.hpp"

namespace swell {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string as_upf(const Pseudopotential& pseudo) {
  std::ostringstream out;
  write_upf(out, pseudo);
  return out.str();
}

const std::string& silicon() {
  static const std::string text = as_upf(built_in_pseudopotential("gth-pbe", "Si").value());
  return text;
}

/// Replaces every `from`, of which there must be one.
std::string edited(std::string text, const std::string& from, const std::string& to) {
  EXPECT_NE(text.find(from), std::string::npos) << from;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Replaces the first number inside a tag.
std::string with_first_number(std::string text, const std::string& tag, const std::string& word) {
  const auto first = text.find_first_not_of(" \n", text.find('>', text.find("<" + tag)) + 1);
  return text.replace(first, text.find(' ', first) - first, word);
}

std::string error_of(const std::string& text) {
  try {
    parse_upf(text, "folder/Si.upf");
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Upf, WritingAndReadingKeepsEveryNumber) {
  for (const char* element : {"H", "Fe"}) {
    const auto original = built_in_pseudopotential("gth-lda", element).value();
    const std::string text = as_upf(original);
    const auto copy = parse_upf(text, "folder/copy.upf");
    EXPECT_EQ(copy.name, "copy.upf");
    EXPECT_EQ(copy.checksum, checksum_of(text));
    EXPECT_EQ(copy.element, element);
    EXPECT_EQ(copy.functional, "PZ");
    EXPECT_EQ(copy.valence, original.valence);
    EXPECT_EQ(copy.mesh.r, original.mesh.r);
    EXPECT_EQ(copy.local_potential, original.local_potential);
    EXPECT_EQ(copy.coupling, original.coupling);
    EXPECT_EQ(copy.atomic_density, original.atomic_density);
    EXPECT_EQ(copy.orbitals.size(), original.orbitals.size());
    for (int i = 0; i < original.n_projectors(); ++i) {
      EXPECT_EQ(copy.projectors.at(i).r_beta, original.projectors[i].r_beta);
    }
  }
  EXPECT_EQ(checksum_of("123456789"), "crc32:cbf43926");  // The standard's check value.
}

TEST(Upf, AcceptsWhatIsNotQuiteXml) {
  const auto expected = parse_upf(silicon(), "Si.upf");
  for (const std::string& text :
       {edited(silicon(), "\n", "\r\n"), "\xEF\xBB\xBF" + silicon(),
        "<?xml version=\"1.0\"?>\n" + silicon(), silicon() + "see <notes",
        edited(silicon(), "<PP_INFO>", "<PP_INFO>\n&input a<b <me@example.org> /"),
        edited(silicon(), "e+0", "D+0"), edited(silicon(), "\"F\"", "' .false. '"),
        edited(silicon(), "PP_BETA.2", "PP_BETA.7"), edited(silicon(), "\"Si\"", "\" SI\"")}) {
    const auto pseudo = parse_upf(text, "Si.upf");
    EXPECT_EQ(pseudo.local_potential, expected.local_potential);
    EXPECT_EQ(pseudo.coupling, expected.coupling);
    EXPECT_EQ(pseudo.element, "Si");
  }
}

TEST(Upf, ReadsFortranReals) {
  const std::map<std::string, double> cases{
      {"1.5-100", 1.5e-100}, {"+2.d+1", 20}, {"-.5D-3", -5e-4}, {"1.0E-400", 0}, {"3", 3}};
  for (const auto& [word, value] : cases) {
    const auto pseudo = parse_upf(with_first_number(silicon(), "PP_RHOATOM", word), "Si.upf");
    EXPECT_EQ(pseudo.atomic_density[0], value) << word;
  }
}

TEST(Upf, MissingOrbitalsAreComputed) {
  const auto pseudo = parse_upf(edited(silicon(), "wfc=\"2\"", "wfc=\"0\""), "Si.upf");
  ASSERT_EQ(pseudo.orbitals.size(), 2);
  EXPECT_EQ(pseudo.orbitals[1].label, "3P");
  EXPECT_TRUE(pseudo.orbitals[1].computed);
}

TEST(Upf, ErrorsNameFileLineAndField) {
  const auto before = silicon().substr(0, silicon().find("<PP_LOCAL"));
  const auto line = std::count(before.begin(), before.end(), '\n') + 2;
  EXPECT_THAT(error_of(with_first_number(silicon(), "PP_LOCAL", "NaN")),
              AllOf(HasSubstr("folder/Si.upf:" + std::to_string(line) + ": PP_LOCAL holds 'NaN'"),
                    HasSubstr("download")));
  const auto change = [](const char* from, const char* to) { return edited(silicon(), from, to); };
  const std::map<std::string, std::string> cases{
      {"it is empty", ""},
      {"web page", "<!DOCTYPE html>\n<html><body>Si.upf</body></html>"},
      {"cut short, at PP_LOCAL", silicon().substr(0, before.size() + 500)},
      {"PP_LOCAL holds 1000 numbers instead of 1001", with_first_number(silicon(), "PP_LOCAL", "")},
      {"PP_LOCAL holds more than", with_first_number(silicon(), "PP_LOCAL", "1 1")},
      {"PP_R does not increase", with_first_number(silicon(), "PP_R ", "5")},
      {"mesh_size of PP_HEADER", change("mesh_size=\"1001", "mesh_size=\"2000000000")},
      {"3 PP_BETA fields, but PP_HEADER announces 4", change("proj=\"3", "proj=\"4")},
      {"lacks PP_NLCC", change("core_correction=\"F", "core_correction=\"T")},
      {"lacks PP_AUGMENTATION", change("is_ultrasoft=\"F", "is_ultrasoft=\"T")},
      {"lacks functional", change("functional=", "xc=")},
      {"z_valence is 12", change("z_valence=\"4", "z_valence=\"12")},
      {"above l = 3", change("angular_momentum=\"1", "angular_momentum=\"4")},
      {"unmatched", change("</PP_DIJ>", "")}};
  for (const auto& [message, text] : cases) {
    EXPECT_THAT(error_of(text), AllOf(HasSubstr("folder/Si.upf"), HasSubstr(message)));
  }
  EXPECT_THROW(read_upf("no/such/file.upf"), InputError);
  EXPECT_THROW(read_upf(SWELL_SOURCE_DIR), InputError);
}

class DebianUpf : public testing::Test {
 protected:
  static constexpr const char* folder = "/usr/share/espresso/pseudo/";

  void SetUp() override {
    if (!std::filesystem::exists(folder)) GTEST_SKIP() << "quantum-espresso-data is not installed";
  }
  static Pseudopotential read(const std::string& name) { return read_upf(folder + name); }
  static std::string text_of(const std::string& name) {
    std::ostringstream text;
    text << std::ifstream{folder + name}.rdbuf();
    return text.str();
  }
};

TEST_F(DebianUpf, EveryFileLoadsOrIsRefusedForAFeature) {
  int loaded = 0;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    try {
      const auto pseudo = read_upf(entry.path());
      // Some potentials were generated for ions.
      EXPECT_NEAR(integrate(pseudo.mesh, pseudo.atomic_density, pseudo.mesh.size()), pseudo.valence,
                  1.01)
          << pseudo.name;
      ++loaded;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("not supported"));
    }
  }
  EXPECT_GT(loaded, 50);
  EXPECT_THAT(error_of(text_of("H.coulomb-ae.UPF")), HasSubstr("Coulomb"));
  EXPECT_THAT(error_of(text_of("Pt.rel-pbe-n-rrkjus.UPF")), HasSubstr("fully relativistic"));
}

TEST_F(DebianUpf, Version1IsReadByPosition) {
  const auto carbon = read("C.UPF");
  EXPECT_EQ(carbon.functional, "SLA  PZ   NOGX NOGC");
  EXPECT_EQ(carbon.mesh.size(), 461);
  EXPECT_EQ(carbon.projector_points, 377);
  EXPECT_THAT(carbon.coupling, testing::ElementsAre(1.29688449256 / 2, 0, 0, -3.74568289496 / 2));
  EXPECT_EQ(carbon.orbitals.at(2).label, "3d");
}

TEST_F(DebianUpf, FullyRelativisticProjectorsAreAveraged) {
  const auto pseudo = read("Si.rel-pbe-rrkj.UPF");
  ASSERT_EQ(pseudo.n_projectors(), 2);
  EXPECT_DOUBLE_EQ(pseudo.coupling[3], (0.241313598459 + 2 * 0.240024713855) / 3 / 2);
  const double d = 2 * pseudo.coupling[3];
  EXPECT_NEAR(pseudo.projectors[1].r_beta[0],
              (-4.00348976379e-8 * std::sqrt(0.241313598459 / d) -
               2 * 4.02111234670e-8 * std::sqrt(0.240024713855 / d)) /
                  3,
              1e-20);
  EXPECT_EQ(pseudo.orbitals.at(1).occupation, 2);
}

/// ∫ r^L r²Q^L dr
double multipole(const Pseudopotential& pseudo, const AugmentationChannel& channel) {
  RadialFunction f = channel.r2_q;
  for (std::size_t i = 0; i < f.size(); ++i) f[i] *= std::pow(pseudo.mesh.r[i], channel.l);
  return integrate(pseudo.mesh, f, pseudo.projector_points);
}

// The stored function already is the polynomial of the pair's lowest L. Those of higher L differ
// from it, but join it smoothly at rinner.
TEST_F(DebianUpf, InnerPolynomialsJoinTheStoredFunction) {
  for (const char* name : {"C.pbe-van_bm.UPF", "Ti.pz-sp-van_ak.UPF"}) {
    const auto pseudo = read(name);
    const auto raw = parse_upf(edited(text_of(name), "nqf=\"", "nqf=\"0\" unused=\""), name);
    auto stored = raw.augmentation.value().channels.begin();
    for (const auto& [i, j, l, r2_q] : pseudo.augmentation.value().channels) {
      SCOPED_TRACE(testing::Message{} << name << " " << i << " " << j << " " << l);
      const RadialFunction& original = (stored++)->r2_q;
      const auto is_original = testing::Pointwise(testing::DoubleNear(1e-7), original);
      if (l == std::abs(pseudo.projectors[i].l - pseudo.projectors[j].l)) {
        EXPECT_THAT(r2_q, is_original);
        continue;
      }
      EXPECT_THAT(r2_q, testing::Not(is_original));
      const auto [inner, outer] = std::mismatch(r2_q.rbegin(), r2_q.rend(), original.rbegin());
      EXPECT_NEAR(*inner, *outer, 1e-3);
    }
  }
}

// Q makes up for the multipoles that the pseudo partial waves lack.
TEST_F(DebianUpf, PawAugmentationRestoresTheMultipoles) {
  const auto pseudo = read("Cu.pbe-kjpaw.UPF");
  const Paw& paw = pseudo.paw.value();
  const Augmentation& augmentation = pseudo.augmentation.value();
  EXPECT_EQ(augmentation.channels.size(), 34);
  for (const auto& channel : augmentation.channels) {
    const auto& [i, j, l, r2_q] = channel;
    AugmentationChannel difference = channel;
    for (std::size_t k = 0; k < r2_q.size(); ++k) {
      difference.r2_q[k] = paw.all_electron_waves[i][k] * paw.all_electron_waves[j][k] -
                           paw.pseudo_waves[i][k] * paw.pseudo_waves[j][k];
    }
    EXPECT_NEAR(multipole(pseudo, channel), multipole(pseudo, difference), 1e-5);
    EXPECT_EQ(r2_q[paw.cutoff_points], 0);
    if (l == 0) {
      EXPECT_EQ(augmentation.overlap[j * pseudo.n_projectors() + i], multipole(pseudo, channel));
    }
  }
  EXPECT_THAT(error_of(edited(text_of("H.pbe-kjpaw.UPF"), "PP_QIJL.1.2.0", "PP_LOST")),
              HasSubstr("lacks PP_QIJL.1.2.0"));
}

TEST_F(DebianUpf, RandomDamageGivesAnInputErrorOrAUsablePotential) {
  std::mt19937 random{3};
  int refused = 0;
  for (const char* name : {"C.UPF", "Rh.pbe-rrkjus_lb.UPF", "C.pbe-van_bm.UPF", "H.pbe-kjpaw.UPF",
                           "Si.rel-pbe-rrkj.UPF", "Al.pz-vbc.UPF"}) {
    const std::string original = text_of(name);
    for (int trial = 0; trial < 150; ++trial) {
      // Aim near the tags, where the structure is.
      std::string text = original;
      const auto tag = text.find('<', random() % (trial % 2 == 0 ? text.size() - 20 : 1500));
      const auto at = std::min<std::size_t>(tag + random() % 900, text.size() - 1);
      if (trial % 3 == 0) text.erase(at, 1 + random() % 200);
      if (trial % 3 != 0) text[at] = "0123456789-.<>\"TF \n"[random() % 19];
      try {
        const auto pseudo = parse_upf(text, name);
        EXPECT_EQ(std::ssize(pseudo.coupling), square(pseudo.n_projectors()));
        EXPECT_LE(pseudo.projector_points, pseudo.mesh.size());
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), HasSubstr(name));
        ++refused;
      }
    }
    EXPECT_THAT(error_of(original.substr(0, original.size() / 2)), HasSubstr("cut short"));
  }
  EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace swell
