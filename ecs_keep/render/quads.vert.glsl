#version 330

uniform vec2 screen;
uniform float nudge;

// One instance is one row of a batch; see quads.py.
in vec4 xs;
in vec4 ys;
in vec4 us;
in vec4 vs;
in vec4 color;
in vec4 source;

out vec2 place;
flat out vec2 repeats;
flat out vec4 tint;
flat out vec4 region;

float leaves_picture(vec4 places) {
    return float(any(greaterThan(abs(places - 0.5), vec4(0.5))));
}

void main() {
    int corner = gl_VertexID ^ (gl_VertexID >> 1);  // A strip visits the corners as 0, 1, 3, 2.
    vec2 pixel = vec2(xs[corner], ys[corner]) - nudge;
    gl_Position = vec4((pixel / screen * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    place = vec2(us[corner], vs[corner]);
    repeats = vec2(leaves_picture(us), leaves_picture(vs));
    tint = color;
    region = source;
}
