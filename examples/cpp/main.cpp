// Two instances of one model work side by side. They share one file of weights, and the application's threads.
#include <array>
#include <condition_variable>
#include <functional>
#include <future>
#include <iostream>
#include <memory>
#include <mutex>
#include <queue>
#include <stdexcept>
#include <thread>
#include <vector>

#include "../drawing.h"
#include "digits.h"

// Stands for whatever pool an application has already.
class Pool {
 public:
  explicit Pool(int threads) {
    while (threads--) threads_.emplace_back([this] { serve(); });
  }

  ~Pool() {
    for (size_t i = 0; i < threads_.size(); i++) push({});
    for (auto &thread : threads_) thread.join();
  }

  std::future<void> submit(std::function<void()> work) {
    std::packaged_task<void()> job(std::move(work));
    auto done = job.get_future();
    push(std::move(job));
    return done;
  }

 private:
  void push(std::packaged_task<void()> job) {
    std::lock_guard lock(mutex_);
    jobs_.push(std::move(job));
    filled_.notify_one();
  }

  // An empty job ends a thread.
  void serve() {
    for (;;) {
      std::unique_lock lock(mutex_);
      filled_.wait(lock, [this] { return !jobs_.empty(); });
      auto job = std::move(jobs_.front());
      jobs_.pop();
      lock.unlock();
      if (!job.valid()) return;
      job();
    }
  }

  std::mutex mutex_;
  std::condition_variable filled_;
  std::queue<std::packaged_task<void()>> jobs_;
  std::vector<std::thread> threads_;
};

class Reader {
 public:
  Reader(const char *weights, Pool &pool) {
    digits_options options{};
    options.weights_path = weights;
    options.run_tasks = run_tasks;
    options.pool = &pool;
    digits_model *model;
    check(digits_open_with(&model, memory_.data(), memory_.size(), &options));
    model_.reset(model);
  }

  int read(const float *image) {
    std::array<float, DIGITS_OUTPUT0_ELEMENTS> probabilities;
    check(digits_run(model_.get(), image, probabilities.data()));
    return most_likely(probabilities.data());
  }

 private:
  static void check(int status) {
    if (status != DIGITS_STATUS_OK) throw std::runtime_error(digits_strerror(status));
  }

  // The calling thread takes one of the tasks itself.
  static void run_tasks(void *pool, int count, void (*task)(void *), void *argument) {
    std::vector<std::future<void>> others;
    while (--count) others.push_back(static_cast<Pool *>(pool)->submit([=] { task(argument); }));
    task(argument);
    for (auto &other : others) other.wait();
  }

  std::vector<unsigned char> memory_ = std::vector<unsigned char>(DIGITS_MEMORY_BYTES);
  std::unique_ptr<digits_model, decltype(&digits_close)> model_{nullptr, digits_close};
};

int main(int argc, char **argv) try {
  if (argc != 2) throw std::runtime_error("Give the path of digits.weights.");
  Pool pool(2);
  auto read = [&](int digit) {
    std::array<float, DIGITS_INPUT0_ELEMENTS> image;
    draw(image.data(), digit);
    return Reader(argv[1], pool).read(image.data());
  };
  auto first = std::async(std::launch::async, read, 1), second = std::async(std::launch::async, read, 7);
  const int tens = first.get(), units = second.get();
  std::cout << "number " << tens << units << "\n";
} catch (const std::exception &error) {
  std::cerr << error.what() << "\n";
  return 1;
}
