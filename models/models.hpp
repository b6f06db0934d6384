// All that a program needs to train, load, ask, score and write word vectors.
#pragma once

#include "models/evaluate/label_score.hpp"
#include "models/evaluate/scores.hpp"
#include "models/evaluate/sessions.hpp"
#include "models/formats/load.hpp"
#include "models/formats/model_file.hpp"
#include "models/formats/writers.hpp"
#include "models/io/table.hpp"
#include "models/project/drift.hpp"
#include "models/project/pca.hpp"
#include "models/project/tsne.hpp"
#include "models/query/documents.hpp"
#include "models/query/predictor.hpp"
#include "models/query/questions.hpp"
#include "models/run/run.hpp"
