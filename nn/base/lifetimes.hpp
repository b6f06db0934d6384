// `for (float p : model.predict(x).values())` destroys the tensor before the loop begins. So an
// accessor that is called on a temporary returns something that owns what it shows.
#pragma once

#include <memory>
#include <vector>

namespace nn {

/// A span or a string_view that keeps its memory alive.
template <class View>
struct Kept : View {
  Kept(View view, std::shared_ptr<const void> memory) : View(view), owner(std::move(memory)) {}
  std::shared_ptr<const void> owner;
};

/// A vector that may be written as its only item, and whose temporaries give their items by value.
template <class T>
struct OneOrMany : std::vector<T> {
  using Base = std::vector<T>;

  OneOrMany() = default;
  OneOrMany(T one) : Base{std::move(one)} {}
  OneOrMany(std::initializer_list<T> many) : Base(many) {}
  OneOrMany(Base many) : Base(std::move(many)) {}

  T& operator[](std::size_t i) & { return Base::operator[](i); }
  const T& operator[](std::size_t i) const& { return Base::operator[](i); }
  T operator[](std::size_t i) const&& { return Base::operator[](i); }
  T& front() & { return Base::front(); }
  const T& front() const& { return Base::front(); }
  T front() const&& { return Base::front(); }
  T& back() & { return Base::back(); }
  const T& back() const& { return Base::back(); }
  T back() const&& { return Base::back(); }
};

}  // namespace nn
