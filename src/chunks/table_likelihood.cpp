#include "chunks/table_likelihood.h"

#include "base/host.h"
#include "base/limits.h"
#include "chunks/orderless_sum.h"
#include "kernel/panel_likelihood.h"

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

Mixture read_requested_mixture(ByteReader& terms, size_t items) {
  Mixture mixture;
  terms.get_array(mixture.shares);
  terms.require(mixture.components() >= 1 && mixture.components() <= kMaxComponents,
                "it has too few or too many components");
  for (const double share : mixture.shares)
    terms.require(share >= 0 && share <= 1, "a share is out of range");
  terms.require(*std::max_element(mixture.shares.begin(), mixture.shares.end()) >= 0.5 / kMaxComponents,
                "its shares are too small");
  terms.require(items > 0, "it has no item");
  mixture.utilities = get_sized<std::vector<double>>(terms, items * mixture.components());
  for (const double utility : mixture.utilities)
    terms.require(std::abs(utility) <= kMaxUtility, "a utility is out of range");
  return mixture;
}

}  // namespace

void TableLikelihood::evaluate(const Mixture& mixture, Order order, Precision precision, Statistics& result) {
  OrderlessSum log_likelihood;
  ArraySum members(mixture.components());
  ArraySum gradient(order >= Order::gradient ? mixture.utilities.size() : 0);
  ArraySum curvature(order >= Order::curvature ? mixture.utilities.size() : 0);
  const auto write = [&](ByteWriter& out) {
    out.put(static_cast<uint8_t>(order));
    out.put<uint8_t>(precision == Precision::full ? 1 : 0);
    out.put_array(mixture.shares);
    out.put_array(mixture.utilities);
  };
  const auto read = [&](ByteReader& in, std::string_view /*bucket*/) {
    const auto own = in.get<double>();
    in.require(std::isfinite(own), "its log-likelihood is not finite");
    log_likelihood.add(own);
    members.add(in);
    gradient.add(in);
    curvature.add(in);
  };
  passes_.ask(order == Order::value ? "scoring" : "refining", items_, {{Topic::statistics, write, read}});
  result.log_likelihood = log_likelihood.value();
  members.store(result.members);
  if (order >= Order::gradient) gradient.store(result.gradient);
  if (order >= Order::curvature) curvature.store(result.curvature);
}

Reply reply_with_statistics(const Chunk& chunk, ByteReader& terms) {
  const auto order = static_cast<Order>(terms.get<uint8_t>());
  terms.require(order <= Order::curvature, "it asks for an unknown derivative");
  const Precision precision = terms.get<uint8_t>() != 0 ? Precision::full : Precision::single;
  const Panel& panel = chunk.summary.panel;
  Mixture mixture = read_requested_mixture(terms, panel.items);
  const size_t components = mixture.components();
  mixture.utilities = chunk.to_panel_order(mixture.utilities, components);

  Statistics sums;
  PanelLikelihood(panel).evaluate(mixture, order, precision, sums);
  if (order >= Order::gradient) sums.gradient = chunk.to_table_order(sums.gradient, components);
  if (order >= Order::curvature) sums.curvature = chunk.to_table_order(sums.curvature, components);
  return [sums = std::move(sums)](ByteWriter& out) {
    out.put(sums.log_likelihood);
    out.put_array(sums.members);
    out.put_array(sums.gradient);
    out.put_array(sums.curvature);
  };
}

}  // namespace mmnl
