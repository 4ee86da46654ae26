// The forms of the tensor cores' instructions.
#pragma once

#include <vector>

#include "agreement/forms.hpp"

namespace synclab::agreement {

std::vector<Form> matrix_forms();

}  // namespace synclab::agreement
