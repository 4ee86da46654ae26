// Judges an answer to a lab: the checker's findings, and the lab's own rules on top.
#pragma once

#include <filesystem>

#include "course/lab.hpp"
#include "driver/judge.hpp"

namespace synclab {

// `file` as an answer to the lab: it gets the course's problem.cuh, whatever lies beside it.
Sources lab_sources(const Paths& paths, const Lab& lab, const std::filesystem::path& file);

// Throws Error if the lab needs a newer toolkit.
void require_toolkit(const Toolkit& toolkit, const Lab& lab);

// As judge(), but the harness must have verified the result and the lab's rules must hold. Unless
// the settings name a seed or a size, it judges all the lab's sizes, and its goals.
Report judge_answer(const Paths& paths, const Compiler& compiler, const Sources& sources,
                    const Lab& lab, JudgeSettings settings);

// Adds the GPUs and the assumption that the lab needs. judge_answer does this itself.
void give_lab_its_device(const Lab& lab, checker::Request& device);

}  // namespace synclab
