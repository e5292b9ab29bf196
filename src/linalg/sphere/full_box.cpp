// The plain route, for any grid: every band fills a whole box, which the FFT library transforms.
#include <algorithm>
#include <numbers>

#include "core/parallel.hpp"
#include "linalg/fft.hpp"
#include "linalg/sphere/transform.hpp"

namespace swell::linalg::sphere {
namespace {

/// The points of the box that hold G and −G; negative for a row of padding.
struct BoxPoints {
  int direct = -1;
  int mirror = -1;
};

Array<BoxPoints, 2> box_points(const Executor& exec, Int3 grid,
                               const std::vector<Sphere>& spheres) {
  const auto wrap = [](Index m, int n) { return static_cast<int>((m % n + n) % n); };
  const auto point = [&](Int3 m, Index sign) {
    return wrap(sign * m.x, grid.x) +
           grid.x * (wrap(sign * m.y, grid.y) + grid.y * wrap(sign * m.z, grid.z));
  };
  Index rows = 0;
  for (const Sphere& sphere : spheres) rows = std::max(rows, static_cast<Index>(sphere.size()));
  std::vector<BoxPoints> points(rows * spheres.size());
  for (std::size_t s = 0; s < spheres.size(); ++s) {
    std::transform(spheres[s].begin(), spheres[s].end(), points.data() + s * rows, [&](Int3 m) {
      return BoxPoints{point(m, 1), point(m, -1)};
    });
  }
  return to_device<2>(exec, points, {rows, static_cast<Index>(spheres.size())});
}

/// Consecutive boxes of a batch. A box holds one complex band, or two real ones as a + ib.
template <class Real>
struct Boxes {
  Batch<Real> batch;
  int bands_per_box;
  Index boxes_per_sphere;
  Index first;
  MatrixView<Complex<Real>> values;

  SWELL_INLINE Index entry(Index box) const { return (first + box) / boxes_per_sphere; }
  SWELL_INLINE Index band(Index box) const {
    return (first + box) % boxes_per_sphere * bands_per_box;
  }
  SWELL_INLINE bool has_partner(Index box) const { return band(box) + 1 < batch.psi.extent(1); }
};

template <class Real>
class FullBox final : public Transform<Real> {
 public:
  FullBox(const Executor& exec, Int3 grid, const std::vector<Sphere>& spheres, bool real_functions)
      : exec_{exec},
        fft_{exec, {grid.x, grid.y, grid.z}},
        real_functions_{real_functions},
        points_{box_points(exec, grid, spheres)} {}

  Array<Real, 2> prepare(MatrixView<const double> fields) const override {
    Array<Real, 2> prepared{exec_, fields.extents()};
    const double scale = 1 / static_cast<double>(fields.extent(0));
    const auto to = prepared.view();
    parallel_for(exec_, fields.extents(), [=] SWELL_KERNEL(Index point, Index field) {
      to(point, field) = static_cast<Real>(scale * fields(point, field));
    });
    return prepared;
  }

  void multiply(MatrixView<const Real> fields, Batch<Real> batch,
                BatchView<Complex<Real>> out) const override {
    for_each_chunk_on_grid(batch, [&](const Boxes<Real>& boxes) {
      multiply_boxes(boxes, fields);
      fft_.forward(boxes.values);
      gather(boxes, out);
    });
  }

  void add_density(Batch<Real> batch, MatrixView<const double> weights,
                   MatrixView<double> density) const override {
    for_each_chunk_on_grid(batch,
                           [&](const Boxes<Real>& boxes) { add_squares(boxes, weights, density); });
  }

  void scatter(Boxes<Real> boxes) const {
    const auto points = points_.view();
    parallel_for(
        exec_, points.extent(0), boxes.values.extent(1), [=] SWELL_KERNEL(Index g, Index box) {
          const BoxPoints at = points(g, boxes.batch.first_sphere + boxes.entry(box));
          if (at.direct < 0) return;
          const auto psi = boxes.batch.psi[boxes.entry(box)];
          const auto f = boxes.values[box];
          const Complex<Real> a = psi(g, boxes.band(box));
          if (boxes.bands_per_box == 1) {
            f[at.direct] = a;
            return;
          }
          const Complex<Real> b = boxes.has_partner(box) ? psi(g, boxes.band(box) + 1) : Real{0};
          f[at.direct] = (a + times_i(b)) / std::numbers::sqrt2_v<Real>;
          f[at.mirror] = (conj(a) + times_i(conj(b))) / std::numbers::sqrt2_v<Real>;
          if (at.direct == at.mirror) f[at.direct] = {a.re, b.re};
        });
  }

  void gather(Boxes<Real> boxes, BatchView<Complex<Real>> out) const {
    const auto points = points_.view();
    parallel_for(
        exec_, points.extent(0), boxes.values.extent(1), [=] SWELL_KERNEL(Index g, Index box) {
          const BoxPoints at = points(g, boxes.batch.first_sphere + boxes.entry(box));
          if (at.direct < 0) return;
          const auto bands = out[boxes.entry(box)];
          const Complex<Real> f = boxes.values(at.direct, box);
          if (boxes.bands_per_box == 1) {
            bands(g, boxes.band(box)) += f;
            return;
          }
          const Complex<Real> mirrored = conj(boxes.values(at.mirror, box));
          const Real scale = (at.direct == at.mirror ? 1 : std::numbers::sqrt2_v<Real>) / 2;
          bands(g, boxes.band(box)) += scale * (f + mirrored);
          if (boxes.has_partner(box))
            bands(g, boxes.band(box) + 1) += scale * times_i(mirrored - f);
        });
  }

  void multiply_boxes(Boxes<Real> boxes, MatrixView<const Real> fields) const {
    parallel_for(exec_, boxes.values.extents(), [=] SWELL_KERNEL(Index point, Index box) {
      boxes.values(point, box) *= fields(point, boxes.batch.fields[boxes.entry(box)]);
    });
  }

  void add_squares(Boxes<Real> boxes, MatrixView<const double> weights,
                   MatrixView<double> density) const {
    parallel_for(exec_, density.extent(0), [=] SWELL_KERNEL(Index point) {
      for (Index box = 0; box < boxes.values.extent(1); ++box) {
        const Complex<Real> f = boxes.values(point, box);
        const auto w = weights[boxes.entry(box)];
        const Index band = boxes.band(box);
        const Index imaginary_band =
            boxes.bands_per_box == 2 && boxes.has_partner(box) ? band + 1 : band;
        density(point, boxes.batch.fields[boxes.entry(box)]) +=
            w[band] * square(f.re) + w[imaginary_band] * square(f.im);
      }
    });
  }

 private:
  template <class Body>
  void for_each_chunk_on_grid(Batch<Real> batch, Body body) const {
    const int bands_per_box = real_functions_ ? 2 : 1;
    Boxes<Real> boxes{batch, bands_per_box, ceil_div(batch.psi.extent(1), bands_per_box)};
    const Index total = boxes.boxes_per_sphere * batch.psi.extent(2);
    // The library may want as much again for its own work.
    const Index box_bytes = fft_.size() * Index{sizeof(Complex<Real>)};
    const Index most = std::clamp<Index>(chunk_bytes(exec_.memory()) / 2 / box_bytes, 1, total);
    Array<Complex<Real>, 2> values{exec_, {fft_.size(), most}};
    for (; boxes.first < total; boxes.first += most) {
      boxes.values = values.view().slice(1, 0, std::min(most, total - boxes.first));
      exec_.zero(values.data(), boxes.values.extent(1) * box_bytes);
      scatter(boxes);
      fft_.backward(boxes.values);
      body(boxes);
    }
  }

  Executor exec_;
  ComplexFft<Real> fft_;
  bool real_functions_;
  Array<BoxPoints, 2> points_;
};

}  // namespace

template <class Real>
std::unique_ptr<Transform<Real>> make_full_box(const Executor& exec, Int3 grid,
                                               const std::vector<Sphere>& spheres,
                                               bool real_functions) {
  if (needs_twin(exec)) return gpu_twin<make_full_box<Real>>()(exec, grid, spheres, real_functions);
  return std::make_unique<FullBox<Real>>(exec, grid, spheres, real_functions);
}

template std::unique_ptr<Transform<float>> make_full_box(const Executor&, Int3,
                                                         const std::vector<Sphere>&, bool);
template std::unique_ptr<Transform<double>> make_full_box(const Executor&, Int3,
                                                          const std::vector<Sphere>&, bool);

}  // namespace swell::linalg::sphere
