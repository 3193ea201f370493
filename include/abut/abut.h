// The whole public interface.
#pragma once

#include "abut/buffer.h"
#include "abut/contacts.h"
#include "abut/field.h"
#include "abut/geometry.h"
#include "abut/hash_grid.h"
#include "abut/neighbor_list.h"
#include "abut/pairs.h"
#include "abut/proximity.h"
#include "abut/runtime.h"
#include "abut/shapes.h"
#include "abut/tree.h"
#include "abut/world.h"
