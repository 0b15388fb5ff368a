// One window of a block, which reference.block defines:
//
//   r = x + act(conv3x3(x))
//   r = r + Out * attention(norm(r))
//   y = r + Down * act(Up * norm(r))
//
// A thread owns a whole token, so the norm and the softmax need nothing of other threads. It takes 256 slots:
//
//   slots      convolution    attention                                          MLP
//   0..63      the window     norm(r), then the queries, then the heads' output  norm(r)
//   64..127    and its        keys
//   128..191   border,        values by token, then 32 shares of each query      hidden values
//   192..255   three times    values by channel

const int NORMED = 0;
const int KEYS = 64;
const int SCRATCH = 128;
const int VALUES = 192;

Token x;     // the residual, while it fits half precision
float r[32]; // the residual from Out on

// The convolution's input is stored once for each column of taps, as 10 rows of 8 tokens. The tokens under any tap are
// then 64 slots in a row.
const int COPY_SLOTS = 80;

void loadBorderedWindow() {
    Grid tokens = stage.inputs[0];
    ivec2 corner = workgroup() * 8 - stage.shift - 1;
    UNROLLED(turn, 2) {
        int i = min(64 * turn + THREAD, 99);
        ivec2 p = ivec2(i % 10, i / 10);
        Operand token = loadOperand(tokens, mirror(corner + p, tokens));
        UNROLLED(dx, 3) if (64 * turn + THREAD < 100 && p.x >= dx && p.x < dx + 8) {
            storeOperand(dx * COPY_SLOTS + 8 * p.y + p.x - dx, token);
        }
    }
}

// Returns the thread's token, while the bordered window is there.
Token ownToken() {
#if INT8
    int slot = COPY_SLOTS + 8 + THREAD; // under the middle tap
    return decodeToken(loadQuad(quadAt(slot, 0)), loadQuad(quadAt(slot, 1)));
#else
    return loadToken(stage.inputs[0], mirror(ownPlace(), stage.inputs[0]));
#endif
}

void convolve() {
    loadBorderedWindow();
    barrier();
    clearSums();
    ROLLED(tap, 9) {
        int dy = int(uint(tap) / 3);
        int dx = tap - 3 * dy;
        multiply(dx * COPY_SLOTS + 8 * dy, panel(ownWeights() + CONV + tap * PANEL, 32));
    }
    finishSums(ownWeights() + CONV_BIAS, 32);
    Token own = ownToken();
    UNROLLED(i, 16) x.pairs[i] = residual(own.pairs[i], act(narrowAt(sums, i)));
    barrier();
}

void normalise() {
    vec2 squares = vec2(0);
    UNROLLED(i, 16) squares += vec2(square(x.pairs[i]));
    Pair scale = Pair(normScale(squares.x + squares.y));
    Token normed;
    UNROLLED(i, 16) normed.pairs[i] = toFP8(mul(x.pairs[i], scale));
    storeOperand(NORMED + THREAD, normed, ACTIVATIONS);
}

#include "attention.glsl"

void mlp() {
    ROLLED(part, HIDDEN / 32) {
        applyPanel(NORMED, ownWeights() + UP + part * PANEL, ownWeights() + UP_BIAS + 8 * part, 32);
        Token hidden;
        UNROLLED(i, 16) hidden.pairs[i] = actQ8(narrowAt(sums, i));
        storeOperand(SCRATCH + THREAD, hidden, ACTIVATIONS);
        applyPanel(SCRATCH, ownWeights() + DOWN + part * PANEL, ownWeights() + DOWN_BIAS, 32);
        UNROLLED(c, 32) r[c] += sums[c];
    }
}

// Leaves the block's result, not yet rounded, in r.
void runBlock() {
    convolve();
    normalise();
    attention();
    normalise();
    mlp();
}
