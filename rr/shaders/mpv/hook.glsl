// The end of each pass of an mpv user shader. It works out what a push constant would say, and runs the stage.
//
// Package mpv defines LAYER: the first quad of its weights, its shift, and the scales of its input and its result. At
// scale n, a cell of a grid has 2^n pixels of the player's picture along a side. The upscaled picture has scale -1.

Grid gridAt(int scale, bool isSkipped) {
    ivec2 pixels = textureSize(HOOKED_raw, 0);
    ivec2 size = scale < 0 ? 2 * pixels : ((pixels - 1) >> max(scale, 0)) + 1;
    return Grid(isSkipped, size.x, size.y);
}

void hook() {
    ivec4 layer = LAYER;
    stage.weights = uint(layer.x);
    stage.shift = layer.y;
    stage.inputs[0] = gridAt(layer.z, false);
    stage.inputs[1] = gridAt(max(layer.w, 0), true); // an expansion's skip, or the head's pixels
    stage.result = gridAt(layer.w, false);
    runStage();
}
