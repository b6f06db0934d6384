#include "checker.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "not_yet.hpp"

namespace lesson {
namespace {

// The exit statuses of a check that has printed its verdict. An answer's own exit(0) is neither.
constexpr int reported_right = 40;
constexpr int reported_not_right = 41;

void print_indented(const std::string& text) {
  const std::string indent(19, ' ');
  for (const char letter : text) {
    std::putchar(letter);
    if (letter == '\n') std::fputs(indent.c_str(), stdout);
  }
}

void report(const Exercise& exercise, const std::string& verdict) {
  std::printf("%2d. %-15s", exercise.number, exercise.name.c_str());
  print_indented(verdict);
  std::putchar('\n');
}

// `advice` follows any verdict but "right".
bool check_and_report(const Exercise& exercise, const std::string& advice) {
  try {
    const std::string remark = exercise.check();
    report(exercise, remark.empty() ? "right" : "right   " + remark);
    return true;
  } catch (const NotYet& missing) {
    if (missing.exercise == exercise.number)
      report(exercise, "not written yet" + advice);
    else
      report(exercise, "waits for exercise " + std::to_string(missing.exercise) +
                           ", which is not written yet");
  } catch (const std::exception& error) {
    report(exercise, std::string("wrong: ") + error.what() + advice);
  }
  return false;
}

// Each check has a process of its own, so that an answer that crashes does not hide the others.
bool check_apart(const Exercise& exercise, const std::string& advice, int cpu_seconds) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core_file{0, 0};
    const rlimit cpu_time{static_cast<rlim_t>(cpu_seconds), static_cast<rlim_t>(cpu_seconds) + 1};
    setrlimit(RLIMIT_CORE, &no_core_file);
    setrlimit(RLIMIT_CPU, &cpu_time);
    std::exit(check_and_report(exercise, advice) ? reported_right : reported_not_right);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) {
    std::perror("cannot run the check");
    return false;
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == reported_right) return true;
  if (WIFEXITED(status) && WEXITSTATUS(status) == reported_not_right) return false;
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
    report(exercise, "wrong: it does not finish. Does every loop end?" + advice);
  else
    report(exercise, "wrong: it crashed. Is an index past the end of a vector?" + advice);
  return false;
}

std::string advice_on_needs(const Exercise& exercise, const std::vector<Exercise>& unsolved) {
  std::string names;
  for (const Exercise& earlier : unsolved) {
    if (std::ranges::count(exercise.needs, earlier.number) == 0) continue;
    names += (names.empty() ? "" : ", ") + earlier.name;
  }
  return names.empty() ? "" : " (first it needs " + names + ")";
}

}  // namespace

bool check_all(const std::vector<Exercise>& exercises, const std::string& file, int cpu_seconds) {
  std::vector<Exercise> unsolved;
  for (const Exercise& exercise : exercises) {
    if (!check_apart(exercise, advice_on_needs(exercise, unsolved), cpu_seconds))
      unsolved.push_back(exercise);
  }
  if (unsolved.empty()) return true;
  std::printf("\nNext: exercise %d, %s, in apps/examples/lesson/%s\n", unsolved[0].number,
              unsolved[0].name.c_str(), file.c_str());
  return false;
}

}  // namespace lesson
