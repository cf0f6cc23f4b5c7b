#version 330

uniform sampler2D page;

in vec2 place;
flat in vec2 repeats;
flat in vec4 tint;
flat in vec4 region;

out vec4 premultiplied;

void main() {
    premultiplied = tint;
    if (region.z > 0.0) {
        // Whole texels, clamped to the region: crisp, and no neighbour on the page bleeds in.
        vec2 within = clamp((place - floor(place) * repeats) * region.zw, vec2(0.0), region.zw - 0.5);
        vec4 texel = texelFetch(page, ivec2(region.xy) + ivec2(within), 0);
        premultiplied *= vec4(texel.rgb * texel.a, texel.a);
    }
}
