/* The device's identity and limits. */
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>

#include "intel/vulkan/cmd/cmd.h"
#include "intel/vulkan/core/instance.h"
#include "intel/vulkan/resources/descriptor.h"
#include "intel/vulkan/sweep/sweep.h"

#define HAS(name) tvk_has_capability(physical, SpvCapability##name)

#define INTEL_VENDOR_ID 0x8086

#define MAX_IMAGE_SIDE 16384
#define MAX_IMAGE_LAYERS 2048
#define MAX_BUFFER_BYTES (1u << 30) /* What a raw surface can span. */
#define ALL_SAMPLE_COUNTS (2 * TVK_MAX_SAMPLES - 1)
#define VARYING_COMPONENTS (4 * SHADER_MAX_LOCATIONS)
#define MAX_VIEWS 16

#define STAGE_DESCRIPTORS 65535
#define STAGE_UNIFORM_BUFFERS 64
#define STAGE_INPUT_ATTACHMENTS 64
#define DYNAMIC_BUFFERS 8
#define BINDLESS_DESCRIPTORS (1u << 20)
#define INLINE_BLOCKS 32

static const VkPhysicalDeviceLimits limits = {
   .maxImageDimension1D = MAX_IMAGE_SIDE,
   .maxImageDimension2D = MAX_IMAGE_SIDE,
   .maxImageDimension3D = MAX_IMAGE_LAYERS,
   .maxImageDimensionCube = MAX_IMAGE_SIDE,
   .maxImageArrayLayers = MAX_IMAGE_LAYERS,
   .maxTexelBufferElements = 1 << 27,
   .maxUniformBufferRange = MAX_BUFFER_BYTES,
   .maxStorageBufferRange = MAX_BUFFER_BYTES,
   .maxPushConstantsSize = SHADER_MAX_PUSH_BYTES,
   /* Each takes two of the 65,530 mappings that Linux gives a process. */
   .maxMemoryAllocationCount = 16384,
   .maxSamplerAllocationCount = 32768,
   .bufferImageGranularity = 1,

   .maxBoundDescriptorSets = SHADER_MAX_SETS,
   .maxPerStageDescriptorSamplers = STAGE_DESCRIPTORS,
   .maxPerStageDescriptorUniformBuffers = STAGE_UNIFORM_BUFFERS,
   .maxPerStageDescriptorStorageBuffers = STAGE_DESCRIPTORS,
   .maxPerStageDescriptorSampledImages = STAGE_DESCRIPTORS,
   .maxPerStageDescriptorStorageImages = STAGE_DESCRIPTORS,
   .maxPerStageDescriptorInputAttachments = STAGE_INPUT_ATTACHMENTS,
   .maxPerStageResources = UINT32_MAX,
   .maxDescriptorSetSamplers = TVK_STAGE_COUNT * STAGE_DESCRIPTORS,
   .maxDescriptorSetUniformBuffers = TVK_STAGE_COUNT * STAGE_UNIFORM_BUFFERS,
   .maxDescriptorSetUniformBuffersDynamic = DYNAMIC_BUFFERS,
   .maxDescriptorSetStorageBuffers = TVK_STAGE_COUNT * STAGE_DESCRIPTORS,
   .maxDescriptorSetStorageBuffersDynamic = DYNAMIC_BUFFERS,
   .maxDescriptorSetSampledImages = TVK_STAGE_COUNT * STAGE_DESCRIPTORS,
   .maxDescriptorSetStorageImages = TVK_STAGE_COUNT * STAGE_DESCRIPTORS,
   .maxDescriptorSetInputAttachments = 256,

   .maxVertexInputAttributes = TVK_MAX_VERTEX_ATTRIBUTES,
   .maxVertexInputBindings = TVK_MAX_VERTEX_BINDINGS,
   .maxVertexInputAttributeOffset = 2047,
   .maxVertexInputBindingStride = 2048,
   .maxVertexOutputComponents = VARYING_COMPONENTS,
   .maxTessellationGenerationLevel = 64,
   .maxTessellationPatchSize = 32,
   .maxTessellationControlPerVertexInputComponents = VARYING_COMPONENTS,
   .maxTessellationControlPerVertexOutputComponents = VARYING_COMPONENTS,
   .maxTessellationControlPerPatchOutputComponents = VARYING_COMPONENTS,
   .maxTessellationControlTotalOutputComponents = 2048,
   .maxTessellationEvaluationInputComponents = VARYING_COMPONENTS,
   .maxTessellationEvaluationOutputComponents = VARYING_COMPONENTS,
   .maxGeometryShaderInvocations = 32,
   .maxGeometryInputComponents = VARYING_COMPONENTS,
   .maxGeometryOutputComponents = VARYING_COMPONENTS,
   .maxGeometryOutputVertices = 256,
   .maxGeometryTotalOutputComponents = 1024,
   /* Three of the 32 attributes are left for built-in inputs. */
   .maxFragmentInputComponents = VARYING_COMPONENTS - 3 * 4,
   .maxFragmentOutputAttachments = SHADER_MAX_COLOR_TARGETS,
   .maxFragmentDualSrcAttachments = 1,
   .maxFragmentCombinedOutputResources =
      2 * STAGE_DESCRIPTORS + SHADER_MAX_COLOR_TARGETS,
   .maxComputeWorkGroupCount = {65535, 65535, 65535},
   .maxComputeWorkGroupInvocations = 1024,
   .maxComputeWorkGroupSize = {1024, 1024, 1024},

   .subPixelPrecisionBits = 8,
   .subTexelPrecisionBits = 8,
   .mipmapPrecisionBits = 8,
   .maxDrawIndexedIndexValue = UINT32_MAX,
   .maxDrawIndirectCount = UINT32_MAX,
   .maxSamplerLodBias = 16,
   .maxSamplerAnisotropy = 16,
   .maxViewports = TVK_MAX_VIEWPORTS,
   .maxViewportDimensions = {MAX_IMAGE_SIDE, MAX_IMAGE_SIDE},
   .viewportBoundsRange = {INT16_MIN, INT16_MAX},
   .viewportSubPixelBits = 13,
   .minMemoryMapAlignment = 4096,
   .minTexelBufferOffsetAlignment = 16,
   .minUniformBufferOffsetAlignment = TVK_BUFFER_ALIGNMENT,
   .minStorageBufferOffsetAlignment = 4,
   .minTexelOffset = -8,
   .maxTexelOffset = 7,
   .minTexelGatherOffset = -32,
   .maxTexelGatherOffset = 31,
   .minInterpolationOffset = -0.5f,
   .maxInterpolationOffset = 0.4375f,
   .subPixelInterpolationOffsetBits = 4,

   .maxFramebufferWidth = MAX_IMAGE_SIDE,
   .maxFramebufferHeight = MAX_IMAGE_SIDE,
   .maxFramebufferLayers = MAX_IMAGE_LAYERS,
   .framebufferColorSampleCounts = ALL_SAMPLE_COUNTS,
   .framebufferDepthSampleCounts = ALL_SAMPLE_COUNTS,
   .framebufferStencilSampleCounts = ALL_SAMPLE_COUNTS,
   .framebufferNoAttachmentsSampleCounts = ALL_SAMPLE_COUNTS,
   .maxColorAttachments = SHADER_MAX_COLOR_TARGETS,
   .sampledImageColorSampleCounts = ALL_SAMPLE_COUNTS,
   .sampledImageIntegerSampleCounts = ALL_SAMPLE_COUNTS,
   .sampledImageDepthSampleCounts = ALL_SAMPLE_COUNTS,
   .sampledImageStencilSampleCounts = ALL_SAMPLE_COUNTS,
   .storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT,
   .maxSampleMaskWords = 1,
   .timestampComputeAndGraphics = true,
   .maxClipDistances = 8,
   .maxCullDistances = 8,
   .maxCombinedClipAndCullDistances = 8,
   .discreteQueuePriorities = 2,
   .pointSizeRange = {0.125f, 255.875f},
   .lineWidthRange = {0, 8},
   .pointSizeGranularity = 1.0f / 8,
   .lineWidthGranularity = 1.0f / 128,
   .standardSampleLocations = true,
   .optimalBufferCopyOffsetAlignment = 128,
   .optimalBufferCopyRowPitchAlignment = 128,
   .nonCoherentAtomSize = 64,
};

static uint32_t
driver_version(void)
{
   char *rest;
   uint32_t major = strtoul(TARN_VERSION, &rest, 10);
   uint32_t minor = strtoul(rest + 1, &rest, 10);
   return VK_MAKE_API_VERSION(0, major, minor, strtoul(rest + 1, NULL, 10));
}

/* Khronos has given Tarn no driver id, and has not tested it: both stay 0. */
static void
choose_identity(const struct tvk_physical_device *physical,
                struct tvk_properties *p)
{
   const struct gen_device *gpu = physical->kernel.gpu;
   const char *node = physical->kernel.node;

   p->core.apiVersion = TVK_API_VERSION;
   p->core.driverVersion = driver_version();
   p->core.vendorID = INTEL_VENDOR_ID;
   p->core.deviceID = gpu->pci_id;
   p->core.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
   snprintf(p->core.deviceName, sizeof(p->core.deviceName),
            node ? "Tarn on %s (untested on silicon)" : "Tarn simulated %s",
            gpu->full_name);
   strcpy(p->driverName, "Tarn");
   strcpy(p->driverInfo, "Tarn " TARN_VERSION);

   snprintf((char *)p->deviceUUID, VK_UUID_SIZE, "tarn %s %04x",
            node ? "gpu" : "sim", gpu->pci_id);
   tvk_build_id(p->driverUUID);
   tvk_build_id(p->core.pipelineCacheUUID);
}

static void
choose_descriptor_limits(struct tvk_properties *p)
{
   p->maxPerSetDescriptors = 1024;
   p->maxPushDescriptors = 32;
   p->maxUpdateAfterBindDescriptorsInAllPools = UINT32_MAX;
   p->robustBufferAccessUpdateAfterBind = true;
   p->shaderStorageBufferArrayNonUniformIndexingNative = true;

   p->maxPerStageDescriptorUpdateAfterBindSamplers = BINDLESS_DESCRIPTORS;
   p->maxPerStageDescriptorUpdateAfterBindUniformBuffers =
      STAGE_UNIFORM_BUFFERS;
   p->maxPerStageDescriptorUpdateAfterBindStorageBuffers = BINDLESS_DESCRIPTORS;
   p->maxPerStageDescriptorUpdateAfterBindSampledImages = BINDLESS_DESCRIPTORS;
   p->maxPerStageDescriptorUpdateAfterBindStorageImages = BINDLESS_DESCRIPTORS;
   p->maxPerStageDescriptorUpdateAfterBindInputAttachments =
      STAGE_INPUT_ATTACHMENTS;
   p->maxPerStageUpdateAfterBindResources = UINT32_MAX;

   p->maxDescriptorSetUpdateAfterBindSamplers = BINDLESS_DESCRIPTORS;
   p->maxDescriptorSetUpdateAfterBindUniformBuffers =
      limits.maxDescriptorSetUniformBuffers;
   p->maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = DYNAMIC_BUFFERS;
   p->maxDescriptorSetUpdateAfterBindStorageBuffers = BINDLESS_DESCRIPTORS;
   p->maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = DYNAMIC_BUFFERS;
   p->maxDescriptorSetUpdateAfterBindSampledImages = BINDLESS_DESCRIPTORS;
   p->maxDescriptorSetUpdateAfterBindStorageImages = BINDLESS_DESCRIPTORS;
   p->maxDescriptorSetUpdateAfterBindInputAttachments =
      limits.maxDescriptorSetInputAttachments;

   p->maxInlineUniformBlockSize = TVK_MAX_INLINE_BLOCK_BYTES;
   p->maxInlineUniformTotalSize = UINT16_MAX;
   p->maxPerStageDescriptorInlineUniformBlocks = INLINE_BLOCKS;
   p->maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks = INLINE_BLOCKS;
   p->maxDescriptorSetInlineUniformBlocks = INLINE_BLOCKS;
   p->maxDescriptorSetUpdateAfterBindInlineUniformBlocks = INLINE_BLOCKS;
}

static void
choose_resource_limits(struct tvk_properties *p)
{
   p->maxBufferSize = MAX_BUFFER_BYTES;
   p->maxMemoryAllocationSize = 2048 * TVK_MIB;
   p->maxTimelineSemaphoreValueDifference = UINT64_MAX;
   p->maxCustomBorderColorSamplers = 4096;
   p->filterMinmaxSingleComponentFormats = true;
   p->filterMinmaxImageComponentMapping = true;
   p->robustStorageBufferAccessSizeAlignment = 4;
   p->robustUniformBufferAccessSizeAlignment = TVK_BUFFER_ALIGNMENT;
   p->storageTexelBufferOffsetAlignmentBytes =
      limits.minTexelBufferOffsetAlignment;
   p->storageTexelBufferOffsetSingleTexelAlignment = true;
   p->uniformTexelBufferOffsetAlignmentBytes =
      limits.minTexelBufferOffsetAlignment;
   p->uniformTexelBufferOffsetSingleTexelAlignment = true;
}

static void
choose_drawing_limits(struct tvk_properties *p)
{
   p->maxMultiDrawCount = 2048;
   p->maxMultiviewViewCount = MAX_VIEWS;
   p->maxMultiviewInstanceIndex = UINT32_MAX / MAX_VIEWS;
   p->maxVertexAttribDivisor = UINT32_MAX / MAX_VIEWS;
   p->pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_USER_CLIP_PLANES_ONLY;
   p->provokingVertexModePerPipeline = true;
   p->lineSubPixelPrecisionBits = 4;

   p->framebufferIntegerColorSampleCounts = ALL_SAMPLE_COUNTS;
   p->dynamicPrimitiveTopologyUnrestricted = true;
   p->sampleLocationSampleCounts = ALL_SAMPLE_COUNTS;
   p->maxSampleLocationGridSize = (VkExtent2D){1, 1};
   p->sampleLocationCoordinateRange[1] = 15.0f / 16;
   p->sampleLocationSubPixelBits = 4;
   p->variableSampleLocations = true;

   p->supportedStencilResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT |
                                     VK_RESOLVE_MODE_MIN_BIT |
                                     VK_RESOLVE_MODE_MAX_BIT;
   p->supportedDepthResolveModes =
      p->supportedStencilResolveModes | VK_RESOLVE_MODE_AVERAGE_BIT;
   p->independentResolve = p->independentResolveNone = true;

   p->maxTransformFeedbackStreams = 4;
   p->maxTransformFeedbackBuffers = TVK_MAX_XFB_BUFFERS;
   p->maxTransformFeedbackBufferSize = MAX_BUFFER_BYTES;
   p->maxTransformFeedbackStreamDataSize = 4 * VARYING_COMPONENTS;
   p->maxTransformFeedbackBufferDataSize = 4 * VARYING_COMPONENTS;
   p->maxTransformFeedbackBufferDataStride = 2048;
   p->transformFeedbackQueries = p->transformFeedbackDraw = true;
}

static void
choose_subgroups(const struct tvk_physical_device *physical,
                 struct tvk_properties *p)
{
   p->subgroupSize = physical->sweep_run ? physical->sweep_run->subgroup_size
                                         : GEN_DEFAULT_SUBGROUP_SIZE;
   p->minSubgroupSize = 8;
   p->maxSubgroupSize = 32;
   p->maxComputeWorkgroupSubgroups =
      physical->kernel.gpu->max_workgroup_threads;
   p->requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
   p->subgroupQuadOperationsInAllStages = true;

   p->subgroupSupportedStages = VK_SHADER_STAGE_VERTEX_BIT |
                                VK_SHADER_STAGE_FRAGMENT_BIT |
                                VK_SHADER_STAGE_COMPUTE_BIT;
   if (HAS(Geometry))
      p->subgroupSupportedStages |= VK_SHADER_STAGE_GEOMETRY_BIT;
   if (HAS(Tessellation))
      p->subgroupSupportedStages |= VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT |
                                    VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;

   /* The feature bits are in the order of the capabilities. */
   for (unsigned i = 0;
        SpvCapabilityGroupNonUniform + i <= SpvCapabilityGroupNonUniformQuad;
        i++) {
      if (tvk_has_capability(physical, SpvCapabilityGroupNonUniform + i))
         p->subgroupSupportedOperations |= VK_SUBGROUP_FEATURE_BASIC_BIT << i;
   }
}

/* The hardware has a denormal mode for each size, but one rounding mode. */
static void
choose_arithmetic(const struct tvk_physical_device *physical,
                  struct tvk_properties *p)
{
   p->denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
   p->roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;

#define CONTROL(name)                                                          \
   p->shader##name##Float16 = HAS(name) && HAS(Float16);                       \
   p->shader##name##Float32 = HAS(name);                                       \
   p->shader##name##Float64 = HAS(name) && HAS(Float64)
   CONTROL(SignedZeroInfNanPreserve);
   CONTROL(DenormPreserve);
   CONTROL(DenormFlushToZero);
   CONTROL(RoundingModeRTE);
   CONTROL(RoundingModeRTZ);
#undef CONTROL

   bool has_dp4a = physical->kernel.gpu->has_dp4a;
   p->integerDotProduct4x8BitPackedUnsignedAccelerated = has_dp4a;
   p->integerDotProduct4x8BitPackedSignedAccelerated = has_dp4a;
   p->integerDotProduct4x8BitPackedMixedSignednessAccelerated = has_dp4a;
}

void
tvk_choose_properties(struct tvk_physical_device *physical)
{
   struct tvk_properties *p = &physical->properties;

   p->core.limits = limits;
   p->core.limits.maxComputeSharedMemorySize =
      physical->kernel.gpu->max_shared_bytes;
   p->core.limits.timestampPeriod = 1e9f / physical->timestamp_hz;
   choose_identity(physical, p);
   choose_descriptor_limits(p);
   choose_resource_limits(p);
   choose_drawing_limits(p);
   choose_subgroups(physical, p);
   choose_arithmetic(physical, p);
}
