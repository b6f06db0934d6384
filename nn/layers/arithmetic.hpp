// Arithmetic on symbols, such as `(a - b) * 0.5F`. Each operator applies one of these layers.
#pragma once

#include "nn/graph/symbol.hpp"

namespace nn {

/// Element by element. An input with fewer axes gains them after the batch, so that (batch, width)
/// goes with each step of (batch, steps, width).
Handle<> Add();
Handle<> Subtract();
Handle<> Multiply();
Handle<> Divide();

/// x · scale + offset
Handle<> Rescaling(float scale, float offset = 0);

/// Any function of ops. A file cannot hold it, so a model to be saved needs a layer in its place.
Handle<> Lambda(std::function<Variable(const Variable&)> function);

inline Symbol operator+(const Symbol& a, const Symbol& b) { return Add()({a, b}); }
inline Symbol operator-(const Symbol& a, const Symbol& b) { return Subtract()({a, b}); }
inline Symbol operator*(const Symbol& a, const Symbol& b) { return Multiply()({a, b}); }
inline Symbol operator/(const Symbol& a, const Symbol& b) { return Divide()({a, b}); }
inline Symbol operator+(const Symbol& x, float number) { return Rescaling(1, number)(x); }
inline Symbol operator+(float number, const Symbol& x) { return x + number; }
inline Symbol operator-(const Symbol& x, float number) { return x + -number; }
inline Symbol operator-(float number, const Symbol& x) { return Rescaling(-1, number)(x); }
inline Symbol operator*(const Symbol& x, float number) { return Rescaling(number)(x); }
inline Symbol operator*(float number, const Symbol& x) { return x * number; }
inline Symbol operator/(const Symbol& x, float number) { return x * (1 / number); }
inline Symbol operator-(const Symbol& x) { return Rescaling(-1)(x); }

}  // namespace nn
