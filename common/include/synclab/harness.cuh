// Everything that a lab needs. docs/harness.md describes it.
#pragma once

#include <synclab/harness/buffer.cuh>
#include <synclab/harness/check.cuh>
#include <synclab/harness/host_spin.hpp>
#include <synclab/harness/launch.cuh>
#include <synclab/harness/occupancy.cuh>
#include <synclab/harness/spin.cuh>
#include <synclab/harness/stream.cuh>
#include <synclab/harness/trial.cuh>
