#pragma once

namespace lesson {

/// What an exercise throws until you have written it.
struct NotYet {
  int exercise;
};

}  // namespace lesson
