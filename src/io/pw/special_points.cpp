#include "io/pw/special_points.hpp"

namespace swell::pw {
namespace {

using Points = std::vector<SpecialPoint>;

// Below, bb and cc are the squares of the conventional cell's b/a and c/a.
// clang-format off

Points rhombohedral(double cosine) {
  if (cosine > 0) {
    const double eta = (1 + 4 * cosine) / (2 + 4 * cosine);
    const double nu = 0.75 - eta / 2;
    return {{"B", {eta, 0.5, 1 - eta}}, {"B1", {0.5, 1 - eta, eta - 1}}, {"F", {0.5, 0.5, 0}},
            {"L", {0.5, 0, 0}}, {"L1", {0, 0, -0.5}}, {"P", {eta, nu, nu}},
            {"P1", {1 - nu, 1 - nu, 1 - eta}}, {"P2", {nu, nu, eta - 1}}, {"Q", {1 - nu, nu, 0}},
            {"X", {nu, 0, -nu}}, {"Z", {0.5, 0.5, 0.5}}};
  }
  const double eta = (1 + cosine) / (2 - 2 * cosine);
  const double nu = 0.75 - eta / 2;
  return {{"F", {0, 0.5, -0.5}}, {"L", {0, 0.5, 0}}, {"P", {1 - nu, 1 - nu, -nu}},
          {"P1", {nu - 1, nu, nu - 1}}, {"Q", {eta, eta, eta}}, {"Q1", {-eta, 1 - eta, -eta}},
          {"Z", {0.5, 0.5, -0.5}}};
}

Points body_centred_tetragonal(double cc) {
  if (cc < 1) {
    const double eta = (1 + cc) / 4;
    return {{"M", {0.5, 0.5, -0.5}}, {"N", {0.5, 0.5, 0}}, {"P", {0.25, 0.75, -0.25}},
            {"X", {0, 0.5, -0.5}}, {"Z", {eta, eta, eta}}, {"Z1", {1 - eta, 1 - eta, -eta}}};
  }
  const double eta = (1 + 1 / cc) / 4;
  const double zeta = 1 / (2 * cc);
  return {{"N", {0.5, 0.5, 0}}, {"P", {0.25, 0.75, -0.25}}, {"gS", {eta, eta, -eta}},
          {"gS1", {1 - eta, 1 - eta, eta}}, {"X", {0, 0.5, -0.5}}, {"Y", {zeta, 0.5, -0.5}},
          {"Y1", {0.5, 1 - zeta, zeta}}, {"Z", {0.5, 0.5, 0.5}}};
}

/// As for ibrav = 9.
Points base_centred_orthorhombic(double bb) {
  if (bb <= 1) return {};
  const double zeta = (1 + 1 / bb) / 4;
  return {{"A", {zeta, -zeta, 0.5}}, {"A1", {1 - zeta, zeta, 0.5}}, {"R", {0.5, 0, 0.5}},
          {"S", {0.5, 0, 0}}, {"T", {0.5, 0.5, 0.5}}, {"X", {zeta, -zeta, 0}},
          {"X1", {1 - zeta, zeta, 0}}, {"Y", {0.5, 0.5, 0}}, {"Z", {0, 0, 0.5}}};
}

Points face_centred_orthorhombic(double bb, double cc) {
  if (bb <= 1 || cc <= bb) return {};
  const double zeta = (1 + 1 / bb - 1 / cc) / 4;
  if (1 / bb + 1 / cc < 1) {
    const double eta = (1 + 1 / bb + 1 / cc) / 4;
    return {{"A", {0.5 + zeta, zeta, 0.5}}, {"A1", {0.5 - zeta, 1 - zeta, 0.5}},
            {"L", {0.5, 0.5, 0.5}}, {"T", {0.5, 0.5, 1}}, {"X", {eta, eta, 0}},
            {"X1", {1 - eta, 1 - eta, 1}}, {"Y", {0, 0.5, 0.5}}, {"Z", {0.5, 0, 0.5}}};
  }
  const double delta = (1 + bb - bb / cc) / 4;
  const double phi = (1 + cc / bb - cc) / 4;
  return {{"C", {0.5 - zeta, 1 - zeta, 0.5}}, {"C1", {0.5 + zeta, zeta, 0.5}},
          {"D", {0.5, 1 - delta, 0.5 - delta}}, {"D1", {0.5, delta, 0.5 + delta}},
          {"H", {0.5 - phi, 0.5, 1 - phi}}, {"H1", {0.5 + phi, 0.5, phi}}, {"L", {0.5, 0.5, 0.5}},
          {"X", {0.5, 0.5, 0}}, {"Y", {0, 0.5, 0.5}}, {"Z", {0.5, 0, 0.5}}};
}

Points body_centred_orthorhombic(double bb, double cc) {
  if (bb <= 1 || cc <= bb) return {};
  const double zeta = (1 + 1 / cc) / 4;
  const double eta = (1 + bb / cc) / 4;
  const double delta = (bb - 1) / (4 * cc);
  const double mu = (bb + 1) / (4 * cc);
  return {{"L", {0.5 - delta, -mu, delta - 0.5}}, {"L1", {0.5 + delta, mu, -0.5 - delta}},
          {"L2", {1 - mu, 0.5 - delta, mu}}, {"R", {0.5, 0, 0}}, {"S", {0.5, 0.5, 0}},
          {"T", {0.5, 0, -0.5}}, {"W", {0.75, 0.25, -0.25}}, {"X", {zeta, -zeta, -zeta}},
          {"X1", {1 - zeta, zeta, zeta}}, {"Y", {eta, eta, -eta}}, {"Y1", {1 - eta, 1 - eta, eta}},
          {"Z", {0.5, 0.5, 0.5}}};
}

/// ibrav = −9 has the vectors −a₂ and a₁ of ibrav = 9.
Points with_turned_axes(Points points) {
  for (SpecialPoint& point : points) {
    point.position = {-point.position.y, point.position.x, point.position.z};
  }
  return points;
}

}  // namespace

std::vector<SpecialPoint> special_points(int ibrav, const Lattice& lattice) {
  const Mat3& a = lattice.vectors;
  const double bb = square(a.y.y / a.x.x);
  const double cc = square(a.x.z / a.x.x);
  switch (ibrav) {
    case 1:   return {{"X", {0, 0.5, 0}}, {"M", {0.5, 0.5, 0}}, {"R", {0.5, 0.5, 0.5}}};
    case 2:   return {{"X", {0, 0.5, 0.5}}, {"L", {0, 0.5, 0}}, {"W", {-0.25, 0.5, 0.25}},
                      {"K", {-0.375, 0.375, 0}}, {"U", {0, 0.625, 0.375}}};
    case 3:   return {{"H", {0.5, 0.5, -0.5}}, {"P", {0.75, 0.25, -0.25}}, {"N", {0.5, 0, -0.5}}};
    case 4:   return {{"M", {0.5, 0, 0}}, {"K", {2.0 / 3, -1.0 / 3, 0}}, {"A", {0, 0, 0.5}},
                      {"L", {0.5, 0, 0.5}}, {"H", {2.0 / 3, -1.0 / 3, 0.5}}};
    case 5:   return rhombohedral(dot(a.x, a.y) / dot(a.x, a.x));
    case 6:   return {{"X", {0, 0.5, 0}}, {"M", {0.5, 0.5, 0}}, {"Z", {0, 0, 0.5}},
                      {"R", {0, 0.5, 0.5}}, {"A", {0.5, 0.5, 0.5}}};
    case 7:   return body_centred_tetragonal(cc);
    case 8:   return {{"X", {0.5, 0, 0}}, {"Y", {0, 0.5, 0}}, {"Z", {0, 0, 0.5}},
                      {"S", {0.5, 0.5, 0}}, {"T", {0, 0.5, 0.5}}, {"U", {0.5, 0, 0.5}},
                      {"R", {0.5, 0.5, 0.5}}};
    case 9:   return base_centred_orthorhombic(bb);
    case -9:  return with_turned_axes(base_centred_orthorhombic(bb));
    case 10:  return face_centred_orthorhombic(bb, cc);
    case 11:  return body_centred_orthorhombic(bb, cc);
    default:  return {};
  }
}
// clang-format on

}  // namespace swell::pw
