//! Snippets that read the app's textures.

use wgpu::util::DeviceExt;
use wgpu::{TextureDimension, TextureFormat, TextureUsages};
use wgpu_ragged::{Gpu, wgsl};

use crate::support::*;

fn texture(gpu: &Gpu, format: TextureFormat, dimension: TextureDimension, layers: u32, bytes: &[u8]) -> wgpu::Texture {
    let descriptor = texture_descriptor(format, dimension, layers);
    gpu.device().create_texture_with_data(gpu.queue(), &descriptor, Default::default(), bytes)
}

#[gpu_test]
async fn bodies_load_and_sample_textures_of_each_shape() {
    let gpu = gpu().await;
    let grey = texture(&gpu, TextureFormat::R8Unorm, TextureDimension::D2, 1, &[0, 255, 0, 255]);
    let layers = texture(&gpu, TextureFormat::R8Uint, TextureDimension::D2, 2, &[1, 2, 3, 4, 5, 6, 7, 8]);
    let volume = texture(&gpu, TextureFormat::R32Float, TextureDimension::D3, 2, bytemuck::bytes_of(&[0.5f32; 8]));
    let depth = gpu.device().create_texture(&texture_descriptor(TextureFormat::Depth32Float, TextureDimension::D2, 1));
    let linear = wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    };
    let blend = gpu.device().create_sampler(&linear);

    let lit = wgsl!("textureLoad(grey, vec2(x % 2u, x / 2u), 0).r > 0.5");
    assert_eq!(compute(&gpu, |rec| rec.range(4).texture("grey", &grey).filter(lit)).await, [1, 3]);
    let body = wgsl!(
        "vec4(textureSampleLevel(grey, blend, vec2(0.5), 0.0).r, f32(textureLoad(layers, vec2(1, 0), 1, 0).r),
        textureLoad(volume, textureDimensions(volume) - 1u, 0).r, textureLoad(depth, vec2(0), 0).r)"
    );
    let found = compute(&gpu, |rec| {
        let each = rec.range(1).texture("grey", &grey).sampler("blend", &blend).texture("layers", &layers);
        each.texture("volume", &volume).texture("depth", &depth).map::<[f32; 4]>(body)
    });
    let [between, rest @ ..] = found.await[0];
    assert!((between - 0.5).abs() < 0.01 && rest == [6.0, 0.5, 0.0], "{between} {rest:?}");
    let sum = wgsl!("team_sum(select(0u, textureLoad(layers, vec2(lane() % 2u, 0u), x, 0).r, lane() < 2u))");
    assert_eq!(compute(&gpu, |rec| rec.teams(2).texture("layers", &layers).map::<u32>(sum)).await, [3, 11]);
}

#[gpu_test]
async fn textures_that_cannot_be_read_say_why() {
    let gpu = gpu().await;
    let readable = texture_descriptor(TextureFormat::R8Unorm, TextureDimension::D2, 1);
    let unbound = gpu.device().create_texture(&wgpu::TextureDescriptor { usage: TextureUsages::COPY_DST, ..readable });
    let error = failure(&gpu, |rec| rec.range(1).texture("mask", &unbound).for_each(wgsl!(""))).await;
    assert_mentions(&error, &["`mask`", "TEXTURE_BINDING"]);
    let readable = gpu.device().create_texture(&readable);
    let error = failure(&gpu, |rec| rec.range(1).texture("a: u32; //", &readable).for_each(wgsl!(""))).await;
    assert_mentions(&error, &["cannot be used as a name"]);

    let depth = gpu.device().create_texture(&texture_descriptor(TextureFormat::Depth32Float, TextureDimension::D2, 1));
    let near = gpu.device().create_sampler(&Default::default());
    let sampling = async |texture, body| {
        failure(&gpu, |rec| rec.range(1).texture("image", texture).sampler("near", &near).map::<f32>(body)).await
    };
    let error = sampling(&depth, wgsl!("textureSampleLevel(image, near, vec2(0.5), 0.0).r")).await;
    assert_mentions(&error, &["`image`", "textureLoad"]);
    let error = sampling(&readable, wgsl!("textureSample(image, near, vec2(0.5)).r")).await;
    assert_mentions(&error, &["textureSampleLevel"]);
    assert_eq!(underlined(&error), "textureSample");
}
