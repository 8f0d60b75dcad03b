// Thrust's normal_distribution, under the name that it had while it was experimental.
#pragma once

THRUST_NAMESPACE_BEGIN
namespace random {
namespace experimental {
using random::normal_distribution;
}
}  // namespace random
THRUST_NAMESPACE_END
