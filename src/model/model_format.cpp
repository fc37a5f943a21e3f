#include "model/model_format.h"

#include "base/host.h"

namespace mmnl {
namespace {

void write_learned(const std::optional<Hyperparameters>& learned, ByteWriter& out) {
  out.put<uint8_t>(learned ? 1 : 0);
  if (learned) out.put(*learned);
}

std::optional<Hyperparameters> read_learned(ByteReader& in) {
  return in.get<uint8_t>() != 0 ? std::optional(in.get<Hyperparameters>()) : std::nullopt;
}

void write_report(const FitReport& report, ByteWriter& out) {
  out.put(report.respondents);
  out.put(report.rows_used);
  out.put(report.rows_skipped);
  out.put<uint8_t>(report.log_likelihood ? 1 : 0);
  if (report.log_likelihood) out.put(*report.log_likelihood);
  out.put(report.prior);
  out.put<uint8_t>(report.converged ? 1 : 0);
  out.put(report.iterations);
  out.put_array(report.method);
  out.put_array(report.start);
  out.put(report.design_effect);
  write_learned(report.learned, out);
}

FitReport read_report(ByteReader& in, uint32_t version) {
  FitReport report;
  report.respondents = in.get<double>();
  report.rows_used = in.get<uint64_t>();
  report.rows_skipped = in.get<uint64_t>();
  if (in.get<uint8_t>() != 0) report.log_likelihood = in.get<double>();
  report.prior = in.get<double>();
  report.converged = in.get<uint8_t>() != 0;
  report.iterations = in.get<uint64_t>();
  in.get_array(report.method);
  in.get_array(report.start);
  if (version < 2) return report;
  report.design_effect = in.get<double>();
  report.learned = read_learned(in);
  return report;
}

}  // namespace

void write_model(const Model& model, const Allocate& allocate) {
  const auto write = [&](ByteWriter& out) {
    model.items.write(out);
    out.put_array(model.mixture.shares);
    out.put_array(model.mixture.utilities);
    out.put_array(model.islands);
    out.put_array(model.appearances);
    out.put<uint8_t>(model.report ? 1 : 0);
    if (model.report) write_report(*model.report, out);
    out.put(model.draw_rate);
    out.put<uint8_t>(model.decisive ? 1 : 0);
    if (model.decisive) {
      out.put_array(model.decisive->utilities);
      out.put_array(model.decisive->coefficients);
      write_learned(model.decisive->learned, out);
    }
    out.put<uint8_t>(model.spread ? model.spread->directions : 0);
    if (model.spread) {
      out.put_array(model.spread->loadings);
      out.put_array(model.spread->own_variances);
    }
    out.put<uint8_t>(model.design.empty() ? 0 : 1);
    if (model.design.empty()) return;
    model.design.write(out);
    out.put_array(model.mixture.coefficients);
    out.put_array(model.mixture.trait_effects);
    out.put_array(model.central_shares);
    out.put<uint8_t>(model.counts_from_null ? 1 : 0);
  };
  seal(kModelFormat, write, allocate);
}

Model read_model(Bytes value) {
  require_memory(static_cast<double>(value.size()), "reading the model");
  ByteReader in = unseal(kModelFormat, value);
  Model model;
  model.items = Names::read(in);
  in.get_array(model.mixture.shares);
  in.get_array(model.mixture.utilities);
  in.get_array(model.islands);
  in.get_array(model.appearances);
  if (in.get<uint8_t>() != 0) model.report = read_report(in, version_of(kModelFormat, value));
  if (version_of(kModelFormat, value) >= 2) model.draw_rate = in.get<double>();
  if (version_of(kModelFormat, value) >= 2 && in.get<uint8_t>() != 0) {
    in.get_array(model.decisive.emplace().utilities);
    in.get_array(model.decisive->coefficients);
    model.decisive->learned = read_learned(in);
  }
  if (const size_t directions = version_of(kModelFormat, value) >= 2 ? in.get<uint8_t>() : 0;
      directions > 0) {
    in.get_array(model.spread.emplace(0, directions).loadings);
    in.get_array(model.spread->own_variances);
  }
  if (version_of(kModelFormat, value) >= 2 && in.get<uint8_t>() != 0) {
    model.design = Design::read(in);
    in.get_array(model.mixture.coefficients);
    in.get_array(model.mixture.trait_effects);
    in.get_array(model.central_shares);
    model.counts_from_null = in.get<uint8_t>() != 0;
  }
  in.require_end();
  return model;
}

Model verify_stored_model(Bytes value) {
  verify_seal(kModelFormat, value);
  Model model = read_model(value);
  verify_model(model, Fault::bad_binary);
  return model;
}

}  // namespace mmnl
