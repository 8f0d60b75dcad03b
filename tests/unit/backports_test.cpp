#include "compat/backports.h"

#include <gmock/gmock.h>

#include "base/embedded.h"
#include "base/lists.h"

namespace cudoctor {
namespace {

std::string backport_family_of(std::string_view name) {
  const Backport* found = find_backport(name);
  return found != nullptr ? found->family : "";
}

std::string families_asked_for_by(std::string_view line, std::string_view next_line = "") {
  Strings families;
  for (const Backport& each : all_backports()) {
    if (each.is_asked_for_by(line, next_line)) {
      families.push_back(each.family);
    }
  }
  return join(families, " ");
}

TEST(Backports, AreFoundByTheRemovedName) {
  EXPECT_EQ(backport_family_of("cudaThreadSynchronize"), "thread_calls");
  EXPECT_EQ(backport_family_of("thrust::unary_function"), "thrust");
  EXPECT_EQ(backport_family_of("cudaDeviceProp::clockRate"), "device_properties");
  EXPECT_EQ(backport_family_of("std::unary_function"), "");
  EXPECT_EQ(backport_family_of("THC/THC.h"), "th");
  EXPECT_EQ(backport_family_of("-lnvToolsExt"), "nvtx");
  EXPECT_EQ(backport_family_of("cusparseScsrmv_mp"), "");
  EXPECT_EQ(backport_family_of("cudnnRNNForwardTraining"), "");
  EXPECT_EQ(backport_family_of(""), "");
}

TEST(Backports, AreAskedForInEachToolsWords) {
  EXPECT_EQ(families_asked_for_by("a.cu(2): error: texture is not a template"), "textures");
  EXPECT_EQ(families_asked_for_by("a.h:9:3: error: 'textureReference' has not been declared"), "textures");
  EXPECT_EQ(families_asked_for_by("a.c:2:9: error: no member named 'clockRate' in 'struct cudaDeviceProp'"),
            "device_properties");
  EXPECT_EQ(families_asked_for_by("a.cu(5): error: too few arguments in function call",
                                  "  cuCtxCreate_v4(&c, 0, 0);"),
            "driver_signatures");
  EXPECT_EQ(families_asked_for_by("a.c:1:10: fatal error: 'helper_cuda.h' file not found"), "samples");
  EXPECT_EQ(families_asked_for_by("ld.lld: error: unable to find library -lnppi"), "old_libraries");
  EXPECT_EQ(families_asked_for_by("mold: fatal: library not found: nvToolsExt"), "nvtx");
}

TEST(Backports, AreNotAskedForByTheProjectsOwnNames) {
  EXPECT_EQ(families_asked_for_by("a.cpp:2:9: error: 'struct Cpu' has no member named 'clockRate'"), "");
  EXPECT_EQ(families_asked_for_by("texture.cpp:2:9: error: expected ';' before 'texture'"), "");
  EXPECT_EQ(families_asked_for_by("saturate.cu(3): error: identifier \"x\" is undefined"), "");
  EXPECT_EQ(families_asked_for_by("a.c:1:10: fatal error: my/helper_cuda.h: No such file or directory"), "");
  EXPECT_EQ(families_asked_for_by("/usr/bin/ld: cannot find -lnppig: No such file or directory"), "");
}

TEST(Backports, HaveTheFilesThatTheirRowsName) {
  size_t stand_ins = 0;
  for (const Backport& backport : all_backports()) {
    EXPECT_TRUE(backport.extends.empty() || !embedded("backports/" + backport.family + ".h").empty())
        << backport.family;
    for (const BackportStandIn& stand_in : backport.stand_ins) {
      ++stand_ins;
      for (const std::string& name : stand_in.content) {
        EXPECT_TRUE(starts_with_any(name, {"<", "-l"}) || !embedded("backports/" + name).empty()) << name;
      }
    }
  }
  EXPECT_EQ(stand_ins, embedded_table("backports/stand_ins.tsv").size());
}

TEST(Backports, AreNamedInOneNote) {
  EXPECT_THAT(with_one_backports_note({backports_note({"a", "b"}), "other", backports_note({"b", "c"})}),
              testing::ElementsAre("other", "used backports: a; b; c"));
  EXPECT_THAT(with_one_backports_note({"other"}), testing::ElementsAre("other"));
}

}  // namespace
}  // namespace cudoctor
