#pragma once

#include <functional>
#include <string>

#include "base/envelope.h"
#include "model/model.h"
#include "moments/moment_summary.h"

namespace mmnl::fuzz {

// Runs a step as the server would. It may throw an Error, and is cancelled after a fixed number of polls, so
// libFuzzer's timeout finds only loops that don't poll.
void attempt(const std::function<void()>& step);

// Ends the program, which libFuzzer reports as a finding.
void insist(bool condition, const char* claim);

// What `write` writes.
std::string written(const std::function<void(const Allocate&)>& write);

// The value with a right digest, so that mutations get past it.
std::string resealed(Bytes value);

// These pass an accepted value on to all that SQL can pass it to.
void use_summary(const Summary& stored);
void use_moments(const MomentSummary& moments);
void use_model(const Model& model);

}  // namespace mmnl::fuzz
