#include "run/failed_attempt.h"

#include <gmock/gmock.h>

namespace cudoctor {
namespace {

TEST(NeedsOfErrors, NameTheLibraryThatAnyLinkerLacks) {
  for (const char* errors :
       {"/usr/bin/ld: cannot find -lcufft: No such file or directory\n",
        "ld.lld: error: unable to find library -lcufft\n", "mold: fatal: library not found: cufft\n"}) {
    EXPECT_THAT(needs_of_errors(errors).parts, testing::ElementsAre("cufft")) << errors;
  }
  EXPECT_THAT(needs_of_errors("mold: fatal: library not found: jpeg\n").parts, testing::IsEmpty());
}

}  // namespace
}  // namespace cudoctor
