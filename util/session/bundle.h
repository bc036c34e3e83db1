/* SPDX-License-Identifier: GPL-2.0-only */
/* Joins a crash sample with all that came before it into one self-contained record. */
#ifndef SEGVMON_SESSION_BUNDLE_H
#define SEGVMON_SESSION_BUNDLE_H

#include "session/session.h"

void session__emit_bundle(struct session *session, const struct sample *sample);

#endif
