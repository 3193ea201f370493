#pragma once

#include "abut/contacts.h"

namespace abut {

/// `options.cell` is set, and `b` may be null.
void periodic_contacts(Contacts& out, const Operand& a, const Operand* b,
                       const PairOptions& options);
void periodic_points(const Contacts& contacts, ContactPoints& out);

}  // namespace abut
