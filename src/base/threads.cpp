#include "base/threads.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <utility>

#include "base/host.h"

namespace mmnl {
namespace {

thread_local size_t this_thread_number = 0;
thread_local bool this_thread_in_task = false;

struct Abandoned {};

// Threads inherit the signal mask, and the host's handlers must run on the host's thread alone.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t previous_{};
};

// A thread with a stack of a known size, which std::jthread cannot ask for. The default may be as small as
// musl's 128 kB, and Eigen alone puts more than that on it.
class Worker {
 public:
  explicit Worker(std::function<void()> body) : body_(std::move(body)) {
    constexpr size_t kStackBytes = size_t{8} << 20;
    const auto run = [](void* self) noexcept -> void* {
      static_cast<Worker*>(self)->body_();
      return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    const int failure = pthread_create(&thread_, &attributes, run, this);
    pthread_attr_destroy(&attributes);
    if (failure != 0) throw std::system_error(failure, std::generic_category());
  }
  ~Worker() { pthread_join(thread_, nullptr); }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

 private:
  std::function<void()> body_;
  pthread_t thread_{};
};

// Passes follow each other within microseconds, sooner than a sleeping thread wakes.
template <class Condition>
bool spin_until(const Condition& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (std::chrono::steady_clock::now() < end) {
    if (condition()) return true;
  }
  return false;
}

class Pool {
 public:
  Pool() = default;
  ~Pool() { stop(); }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  void run(size_t count, size_t threads, const std::function<void(size_t)>& task) {
    hire(threads - 1);
    {
      const std::lock_guard lock(mutex_);
      task_ = &task;
      count_ = count;
      next_ = 0;
      task_is_open_ = true;
      ++round_;
    }
    work_posted_.notify_all();
    take_tasks();
    {
      // A worker that has not come yet, as on a busy machine, is not waited for.
      const std::lock_guard lock(mutex_);
      task_is_open_ = false;
    }
    wait_for_workers();
    abandoned_ = false;
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void stop() noexcept {
    if (workers_.empty()) return;
    {
      const std::lock_guard lock(mutex_);
      stopping_ = abandoned_ = true;
    }
    work_posted_.notify_all();
    workers_.clear();
    stopping_ = abandoned_ = false;
  }

  [[nodiscard]] bool abandoned() const { return abandoned_.load(std::memory_order_relaxed); }

 private:
  void hire(size_t wanted) {
    if (workers_.size() >= wanted) return;
    const SignalsBlocked blocked;
    try {
      while (workers_.size() < wanted) {
        workers_.emplace_back([this, number = workers_.size() + 1, round = round_.load()] {
          this_thread_number = number;
          serve(round);
        });
      }
    } catch (const std::system_error&) {
      // The system has no thread to spare. Fewer threads give the same result.
    }
  }

  void serve(size_t done) {
    const auto called = [&] { return stopping_ || round_ != done; };
    while (true) {
      spin_until(called);
      std::unique_lock lock(mutex_, std::defer_lock);
      if (!spin_until([&] { return lock.try_lock(); })) lock.lock();
      work_posted_.wait(lock, called);
      if (stopping_) return;
      done = round_;
      if (!task_is_open_) continue;
      ++busy_;
      lock.unlock();
      take_tasks();
      lock.lock();
      if (--busy_ == 0) work_done_.notify_one();
    }
  }

  void take_tasks() {
    this_thread_in_task = true;
    attempt([this] {
      for (size_t index = next_++; index < count_; index = next_++) {
        poll();
        (*task_)(index);
      }
    });
    this_thread_in_task = false;
  }

  void wait_for_workers() {
    const auto idle = [this] { return busy_ == 0; };
    if (spin_until(idle)) return;
    while (true) {
      {
        std::unique_lock lock(mutex_);
        if (work_done_.wait_for(lock, std::chrono::milliseconds(2), idle)) return;
      }
      attempt(poll);
    }
  }

  template <class Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (const Abandoned&) {
      // Another thread has the cause.
    } catch (...) {
      const std::lock_guard lock(mutex_);
      // A cancel outranks a task's own failure: the host has already taken it off its queue.
      if (!failure_ || on_host_thread()) failure_ = std::current_exception();
      abandoned_ = true;
    }
  }

  std::mutex mutex_;
  std::condition_variable work_posted_;
  std::condition_variable work_done_;
  const std::function<void(size_t)>* task_ = nullptr;
  size_t count_ = 0;
  bool task_is_open_ = false;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> busy_ = 0;
  std::atomic<size_t> round_ = 0;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> stopping_ = false;
  std::exception_ptr failure_;
  std::list<Worker> workers_;
};

Pool pool;

}  // namespace

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  if (count > 1 && !this_thread_in_task) {
    pool.run(count, std::clamp<size_t>(host().max_threads(), 1, count), task);
    return;
  }
  for (size_t index = 0; index < count; ++index) {
    poll();
    task(index);
  }
}

void stop_threads() noexcept { pool.stop(); }

size_t thread_number() { return this_thread_number; }

bool in_parallel_task() { return this_thread_in_task; }

void throw_if_abandoned() {
  if (pool.abandoned()) throw Abandoned{};
}

}  // namespace mmnl
