// The temporal stages and their gradients. Forward, they match Go's internal/network/reference bit for bit.
#include "gather.h"
#include "head.h"
#include "loss.h"
#include "prepare.h"
#include "warp.h"

EXPORT(Prepare)
EXPORT(Warp)
EXPORT(Gather)
EXPORT(Head)
EXPORT(Errors)
EXPORT(ErrorsBackward)
EXPORT(HeadBackward)
EXPORT(GatherBackward)
EXPORT(WarpBackward)
