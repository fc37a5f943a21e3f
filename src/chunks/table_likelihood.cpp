#include "chunks/table_likelihood.h"

#include "base/host.h"
#include "base/limits.h"
#include "chunks/orderless_sum.h"

namespace mmnl {
namespace {

// The sum of an array from each chunk.
class ArraySum {
 public:
  explicit ArraySum(size_t size) {
    require_memory(static_cast<double>(size * (sizeof(OrderlessSum) + 2 * sizeof(double))),
                   "adding up the chunks' statistics");
    sums_.resize(size);
  }

  void add(ByteReader& reply) {
    const auto addends = get_sized<Buffer<double>>(reply, sums_.size());
    for (size_t index = 0; index < sums_.size(); ++index) {
      poll_at(index);
      reply.require(std::isfinite(addends[index]), "a statistic is not finite");
      sums_[index].add(addends[index]);
    }
  }

  template <class Values>
  void store(Values& values) const {
    values.resize(sums_.size());
    for (size_t index = 0; index < sums_.size(); ++index) {
      poll_at(index);
      values[index] = sums_[index].value();
    }
  }

 private:
  std::vector<OrderlessSum> sums_;
};

void write_parameters(const Parameters& parameters, ByteWriter& out) {
  out.put(static_cast<uint8_t>(parameters.components()));
  out.put_array(parameters.values);
}

Parameters read_parameters(ByteReader& terms, const Chunk& chunk) {
  const Panel& panel = chunk.summary.panel;
  Parameters parameters;
  const size_t components = terms.get<uint8_t>();
  terms.require(components >= 1 && components <= kMaxComponents, "it has too few or too many components");
  terms.require(panel.items > 0, "it has no item");
  parameters.layout = {panel.items, panel.features, panel.traits, components};
  parameters.values = get_sized<Buffer<double>>(terms, parameters.layout.size());
  for (const double value : parameters.values)
    terms.require(std::abs(value) <= kMaxUtility, "a parameter is out of range");
  parameters.values = chunk.to_panel_order(parameters.values, components);
  return parameters;
}

}  // namespace

void TableLikelihood::evaluate(const Parameters& parameters, Order order, Precision precision,
                               Statistics& result) {
  OrderlessSum log_likelihood;
  ArraySum members(parameters.components());
  ArraySum gradient(order >= Order::gradient ? parameters.values.size() : 0);
  ArraySum diagonal(order >= Order::diagonal ? parameters.values.size() : 0);
  const auto write = [&](ByteWriter& out) {
    out.put(static_cast<uint8_t>(order));
    out.put<uint8_t>(precision == Precision::full ? 1 : 0);
    write_parameters(parameters, out);
    out.put(reading_.kind);
    if (reading_.kind == Reading::Kind::placed) write_parameters(reading_.placing, out);
  };
  const auto read = [&](ByteReader& in, std::string_view /*bucket*/) {
    const auto own = in.get<double>();
    in.require(std::isfinite(own), "its log-likelihood is not finite");
    log_likelihood.add(own);
    members.add(in);
    gradient.add(in);
    diagonal.add(in);
  };
  passes_.ask(order == Order::value ? "scoring" : "refining", items_, {{Topic::statistics, write, read}});
  result.log_likelihood = log_likelihood.value();
  members.store(result.members);
  if (order >= Order::gradient) gradient.store(result.gradient);
  if (order >= Order::diagonal) diagonal.store(result.diagonal);
}

Reply reply_with_statistics(const Chunk& chunk, ByteReader& terms) {
  const auto order = static_cast<Order>(terms.get<uint8_t>());
  terms.require(order <= Order::diagonal, "it asks for an unknown derivative");
  const Precision precision = terms.get<uint8_t>() != 0 ? Precision::full : Precision::single;
  const Parameters parameters = read_parameters(terms, chunk);
  const size_t components = parameters.components();
  Reading reading{terms.get<Reading::Kind>()};
  terms.require(reading.kind <= Reading::Kind::placed, "it asks for an unknown reading");
  if (reading.kind == Reading::Kind::placed) {
    reading.placing = read_parameters(terms, chunk);
    terms.require(reading.placing.layout == parameters.layout, "its two mixtures differ in size");
  }

  Statistics sums;
  ReadPanel(chunk.summary.panel, reading).likelihood.evaluate(parameters, order, precision, sums);
  if (order >= Order::gradient) sums.gradient = chunk.to_table_order(sums.gradient, components);
  if (order >= Order::diagonal) sums.diagonal = chunk.to_table_order(sums.diagonal, components);
  return [sums = std::move(sums)](ByteWriter& out) {
    out.put(sums.log_likelihood);
    out.put_array(sums.members);
    out.put_array(sums.gradient);
    out.put_array(sums.diagonal);
  };
}

}  // namespace mmnl
