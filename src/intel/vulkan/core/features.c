/* The features and device extensions that are advertised. Those of shaders
 * follow from the compiler's capabilities, so the two cannot disagree.
 */
#include <spirv/unified1/spirv.h>

#include "intel/vulkan/core/instance.h"

#define HAS(name) tvk_has_capability(physical, SpvCapability##name)

static VkPhysicalDeviceFeatures
original_features(const struct tvk_physical_device *physical)
{
   return (VkPhysicalDeviceFeatures){
      .robustBufferAccess = true,
      .fullDrawIndexUint32 = true,
      .imageCubeArray = HAS(SampledCubeArray),
      .independentBlend = true,
      .geometryShader = HAS(Geometry),
      .tessellationShader = HAS(Tessellation),
      .sampleRateShading = HAS(SampleRateShading),
      .dualSrcBlend = true,
      .logicOp = true,
      .multiDrawIndirect = true,
      .drawIndirectFirstInstance = true,
      .depthClamp = true,
      .depthBiasClamp = true,
      .fillModeNonSolid = true,
      .depthBounds = physical->kernel.gpu->ver >= 12,
      .wideLines = true,
      .largePoints = true,
      .alphaToOne = true,
      .multiViewport = HAS(MultiViewport),
      .samplerAnisotropy = true,
      .textureCompressionETC2 = true,
      .textureCompressionASTC_LDR = true,
      .textureCompressionBC = true,
      .occlusionQueryPrecise = true,
      .pipelineStatisticsQuery = true,
      .vertexPipelineStoresAndAtomics = true,
      .fragmentStoresAndAtomics = true,
      .shaderTessellationAndGeometryPointSize =
         HAS(GeometryPointSize) || HAS(TessellationPointSize),
      .shaderImageGatherExtended = HAS(ImageGatherExtended),
      .shaderStorageImageExtendedFormats = HAS(StorageImageExtendedFormats),
      .shaderStorageImageMultisample = HAS(StorageImageMultisample),
      /* Only some formats can be read so, and their format features say it. */
      .shaderStorageImageReadWithoutFormat = false,
      .shaderStorageImageWriteWithoutFormat =
         HAS(StorageImageWriteWithoutFormat),
      .shaderUniformBufferArrayDynamicIndexing =
         HAS(UniformBufferArrayDynamicIndexing),
      .shaderSampledImageArrayDynamicIndexing =
         HAS(SampledImageArrayDynamicIndexing),
      .shaderStorageBufferArrayDynamicIndexing =
         HAS(StorageBufferArrayDynamicIndexing),
      .shaderStorageImageArrayDynamicIndexing =
         HAS(StorageImageArrayDynamicIndexing),
      .shaderClipDistance = HAS(ClipDistance),
      .shaderCullDistance = HAS(CullDistance),
      .shaderFloat64 = HAS(Float64),
      .shaderInt64 = HAS(Int64),
      .shaderInt16 = HAS(Int16),
      .shaderResourceMinLod = HAS(MinLod),
      .variableMultisampleRate = true,
      .inheritedQueries = true,
   };
}

static void
choose_api_features(struct tvk_features *f)
{
   f->dynamicRendering = true;
   f->hostQueryReset = true;
   f->imagelessFramebuffer = true;
   f->maintenance4 = true;
   f->pipelineCreationCacheControl = true;
   f->pipelineExecutableInfo = true;
   f->privateData = true;
   f->separateDepthStencilLayouts = true;
   f->synchronization2 = true;
   f->timelineSemaphore = true;
}

static void
choose_resource_features(struct tvk_features *f)
{
   f->borderColorSwizzle = f->borderColorSwizzleFromImage = true;
   f->customBorderColors = f->customBorderColorWithoutFormat = true;
   f->formatA4R4G4B4 = f->formatA4B4G4R4 = true;
   f->image2DViewOf3D = f->sampler2DViewOf3D = true;
   f->inlineUniformBlock = true;
   f->minLod = true;
   f->mutableDescriptorType = true;
   f->nonSeamlessCubeMap = true;
   f->nullDescriptor = true;
   f->robustBufferAccess2 = true;
   f->robustImageAccess = f->robustImageAccess2 = true;
   f->samplerFilterMinmax = true;
   f->samplerMirrorClampToEdge = true;
   f->texelBufferAlignment = true;
}

static void
choose_indexing_features(const struct tvk_physical_device *physical,
                         struct tvk_features *f)
{
#define INDEXING(name) f->shader##name##Indexing = HAS(name##Indexing)
   INDEXING(InputAttachmentArrayDynamic);
   INDEXING(UniformTexelBufferArrayDynamic);
   INDEXING(StorageTexelBufferArrayDynamic);
   INDEXING(UniformBufferArrayNonUniform);
   INDEXING(SampledImageArrayNonUniform);
   INDEXING(StorageBufferArrayNonUniform);
   INDEXING(StorageImageArrayNonUniform);
   INDEXING(InputAttachmentArrayNonUniform);
   INDEXING(UniformTexelBufferArrayNonUniform);
   INDEXING(StorageTexelBufferArrayNonUniform);
#undef INDEXING
   f->descriptorIndexing = HAS(ShaderNonUniform);
   f->runtimeDescriptorArray = HAS(RuntimeDescriptorArray);

   f->descriptorBindingUniformBufferUpdateAfterBind = true;
   f->descriptorBindingSampledImageUpdateAfterBind = true;
   f->descriptorBindingStorageImageUpdateAfterBind = true;
   f->descriptorBindingStorageBufferUpdateAfterBind = true;
   f->descriptorBindingUniformTexelBufferUpdateAfterBind = true;
   f->descriptorBindingStorageTexelBufferUpdateAfterBind = true;
   f->descriptorBindingInlineUniformBlockUpdateAfterBind = true;
   f->descriptorBindingUpdateUnusedWhilePending = true;
   f->descriptorBindingPartiallyBound = true;
   f->descriptorBindingVariableDescriptorCount = true;
}

/* The state that shaders are compiled for stays fixed. */
static void
choose_dynamic_features(struct tvk_features *f)
{
   f->extendedDynamicState = true;
   f->extendedDynamicState2 = f->extendedDynamicState2LogicOp = true;
   f->extendedDynamicState3AlphaToOneEnable = true;
   f->extendedDynamicState3ColorBlendEnable = true;
   f->extendedDynamicState3ColorBlendEquation = true;
   f->extendedDynamicState3ColorWriteMask = true;
   f->extendedDynamicState3DepthClampEnable = true;
   f->extendedDynamicState3DepthClipEnable = true;
   f->extendedDynamicState3DepthClipNegativeOneToOne = true;
   f->extendedDynamicState3LineRasterizationMode = true;
   f->extendedDynamicState3LineStippleEnable = true;
   f->extendedDynamicState3LogicOpEnable = true;
   f->extendedDynamicState3PolygonMode = true;
   f->extendedDynamicState3ProvokingVertexMode = true;
   f->extendedDynamicState3SampleLocationsEnable = true;
   f->extendedDynamicState3SampleMask = true;
   f->extendedDynamicState3TessellationDomainOrigin = true;
   f->vertexInputDynamicState = true;
}

static void
choose_drawing_features(const struct tvk_physical_device *physical,
                        struct tvk_features *f)
{
   f->bresenhamLines = f->stippledBresenhamLines = true;
   /* Gen9 draws a wide line as a parallelogram. */
   f->rectangularLines = physical->kernel.gpu->ver >= 12;
   f->colorWriteEnable = true;
   f->conditionalRendering = f->inheritedConditionalRendering = true;
   f->depthClipControl = f->depthClipEnable = true;
   f->depthClampZeroOne = true;
   f->drawIndirectCount = f->multiDraw = true;
   f->indexTypeUint8 = true;
   f->primitiveTopologyListRestart = true;
   f->primitiveTopologyPatchListRestart = HAS(Tessellation);
   f->provokingVertexLast = true;
   f->vertexAttributeInstanceRateDivisor = true;
   f->vertexAttributeInstanceRateZeroDivisor = true;

   f->multiview = HAS(MultiView);
   f->multiviewGeometryShader = HAS(MultiView) && HAS(Geometry);
   f->multiviewTessellationShader = HAS(MultiView) && HAS(Tessellation);

   f->transformFeedback = HAS(TransformFeedback);
   f->geometryStreams = HAS(GeometryStreams);
   f->transformFeedbackPreservesProvokingVertex = f->transformFeedback;
   /* Its extension depends on that of transform feedback. */
   f->primitivesGeneratedQuery = f->transformFeedback;
   f->primitivesGeneratedQueryWithRasterizerDiscard = f->transformFeedback;
}

static void
choose_type_features(const struct tvk_physical_device *physical,
                     struct tvk_features *f)
{
   f->shaderFloat16 = HAS(Float16);
   f->shaderInt8 = HAS(Int8);
   f->shaderIntegerDotProduct = HAS(DotProduct);
   f->storageBuffer8BitAccess = HAS(StorageBuffer8BitAccess);
   f->uniformAndStorageBuffer8BitAccess =
      HAS(UniformAndStorageBuffer8BitAccess);
   f->storagePushConstant8 = HAS(StoragePushConstant8);
   f->storageBuffer16BitAccess = HAS(StorageBuffer16BitAccess);
   f->uniformAndStorageBuffer16BitAccess =
      HAS(UniformAndStorageBuffer16BitAccess);
   f->storagePushConstant16 = HAS(StoragePushConstant16);
   f->storageInputOutput16 = HAS(StorageInputOutput16);
}

static void
choose_memory_features(const struct tvk_physical_device *physical,
                       struct tvk_features *f)
{
   f->bufferDeviceAddress = HAS(PhysicalStorageBufferAddresses);
   f->bufferDeviceAddressCaptureReplay = f->bufferDeviceAddress;
   f->scalarBlockLayout = f->uniformBufferStandardLayout = true;
   f->shaderZeroInitializeWorkgroupMemory = true;
   f->variablePointers = HAS(VariablePointers);
   f->variablePointersStorageBuffer = HAS(VariablePointersStorageBuffer);
   f->vulkanMemoryModel = HAS(VulkanMemoryModel);
   f->vulkanMemoryModelAvailabilityVisibilityChains = f->vulkanMemoryModel;
   f->vulkanMemoryModelDeviceScope = HAS(VulkanMemoryModelDeviceScope);

   f->workgroupMemoryExplicitLayout = HAS(WorkgroupMemoryExplicitLayoutKHR);
   f->workgroupMemoryExplicitLayoutScalarBlockLayout =
      f->workgroupMemoryExplicitLayout;
   f->workgroupMemoryExplicitLayout8BitAccess =
      HAS(WorkgroupMemoryExplicitLayout8BitAccessKHR);
   f->workgroupMemoryExplicitLayout16BitAccess =
      HAS(WorkgroupMemoryExplicitLayout16BitAccessKHR);
}

/* A capability does not say in which memory an atomic works. Only messages
 * that take an address have 64-bit data.
 */
static void
choose_atomic_features(const struct tvk_physical_device *physical,
                       struct tvk_features *f)
{
   f->shaderBufferInt64Atomics = HAS(Int64Atomics);

#define ATOMICS(memory, type)                                                  \
   f->shader##memory##type##AtomicAdd = HAS(Atomic##type##AddEXT);             \
   f->shader##memory##type##AtomicMinMax = HAS(Atomic##type##MinMaxEXT);       \
   f->shader##memory##type##Atomics =                                          \
      HAS(Atomic##type##AddEXT) || HAS(Atomic##type##MinMaxEXT)
   ATOMICS(Buffer, Float16);
   ATOMICS(Buffer, Float32);
   ATOMICS(Buffer, Float64);
   ATOMICS(Shared, Float16);
   ATOMICS(Shared, Float32);
   ATOMICS(Image, Float32);
#undef ATOMICS
}

static void
choose_invocation_features(const struct tvk_physical_device *physical,
                           struct tvk_features *f)
{
   f->computeDerivativeGroupLinear = HAS(ComputeDerivativeGroupLinearNV);
   f->computeDerivativeGroupQuads = HAS(ComputeDerivativeGroupQuadsNV);
   f->fragmentShaderPixelInterlock = HAS(FragmentShaderPixelInterlockEXT);
   f->fragmentShaderSampleInterlock = HAS(FragmentShaderSampleInterlockEXT);
   f->shaderDemoteToHelperInvocation = HAS(DemoteToHelperInvocation);
   f->shaderTerminateInvocation = true;
   f->shaderDrawParameters = HAS(DrawParameters);
   f->shaderOutputLayer = HAS(ShaderLayer);
   f->shaderOutputViewportIndex = HAS(ShaderViewportIndex);
   f->shaderRelaxedExtendedInstruction = true;
   f->shaderSubgroupClock = HAS(ShaderClockKHR);
   f->shaderSubgroupExtendedTypes = true;
   f->shaderSubgroupUniformControlFlow = true;
   f->subgroupBroadcastDynamicId = true;
   f->subgroupSizeControl = f->computeFullSubgroups = true;
}

static void
choose_extensions(struct tvk_physical_device *physical)
{
   bool *has = physical->extensions;

   tvk_extensions_for_features(&physical->features, has);
   has[TVK_EXT_post_depth_coverage] = HAS(SampleMaskPostDepthCoverage);
   has[TVK_EXT_shader_stencil_export] = HAS(StencilExportEXT);
   has[TVK_EXT_shader_subgroup_ballot] = HAS(SubgroupBallotKHR);
   has[TVK_EXT_shader_subgroup_vote] = HAS(SubgroupVoteKHR);
   has[TVK_EXT_shader_viewport_index_layer] = HAS(ShaderViewportIndexLayerEXT);
}

void
tvk_choose_features(struct tvk_physical_device *physical)
{
   struct tvk_features *f = &physical->features;

   f->core = original_features(physical);
   choose_api_features(f);
   choose_resource_features(f);
   choose_indexing_features(physical, f);
   choose_dynamic_features(f);
   choose_drawing_features(physical, f);
   choose_type_features(physical, f);
   choose_memory_features(physical, f);
   choose_atomic_features(physical, f);
   choose_invocation_features(physical, f);
   choose_extensions(physical);
}
