// The schedules of a check put the same questions to other programs, so they share the answers.
#pragma once

#include <functional>
#include <string>

namespace synclab::checker {

// What `ask` returns, now or in an earlier schedule. With no `scratch` folder nothing is kept.
std::string shared_answer(const std::string& scratch, const std::string& question,
                          const std::function<std::string()>& ask);

}  // namespace synclab::checker
