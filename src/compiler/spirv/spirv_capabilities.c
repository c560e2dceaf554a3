/* The capabilities that the front end can translate. A caller starts from this
 * set and takes out what its device lacks.
 */
#include "compiler/spirv/spirv_module.h"
#include "util/bitset.h"

static const uint16_t capabilities[] = {
   SpvCapabilityMatrix,
   SpvCapabilityShader,
   SpvCapabilityInt64,
   SpvCapabilityImageGatherExtended,
   SpvCapabilityStorageImageMultisample,
   SpvCapabilityUniformBufferArrayDynamicIndexing,
   SpvCapabilitySampledImageArrayDynamicIndexing,
   SpvCapabilityStorageBufferArrayDynamicIndexing,
   SpvCapabilityStorageImageArrayDynamicIndexing,
   SpvCapabilityClipDistance,
   SpvCapabilityCullDistance,
   SpvCapabilityImageCubeArray,
   SpvCapabilitySampleRateShading,
   SpvCapabilityInputAttachment,
   SpvCapabilityMinLod,
   SpvCapabilitySampled1D,
   SpvCapabilityImage1D,
   SpvCapabilitySampledCubeArray,
   SpvCapabilitySampledBuffer,
   SpvCapabilityImageBuffer,
   SpvCapabilityImageMSArray,
   SpvCapabilityStorageImageExtendedFormats,
   SpvCapabilityImageQuery,
   SpvCapabilityDerivativeControl,
   SpvCapabilityInterpolationFunction,
   SpvCapabilityStorageImageReadWithoutFormat,
   SpvCapabilityStorageImageWriteWithoutFormat,
   SpvCapabilityMultiViewport,
   SpvCapabilityGroupNonUniform,
   SpvCapabilityGroupNonUniformVote,
   SpvCapabilityGroupNonUniformArithmetic,
   SpvCapabilityGroupNonUniformBallot,
   SpvCapabilityGroupNonUniformShuffle,
   SpvCapabilityGroupNonUniformShuffleRelative,
   SpvCapabilityGroupNonUniformClustered,
   SpvCapabilityGroupNonUniformQuad,
   SpvCapabilityGroupNonUniformRotateKHR,
   SpvCapabilityShaderLayer,
   SpvCapabilityShaderViewportIndex,
   SpvCapabilityShaderViewportIndexLayerEXT,
   SpvCapabilitySubgroupBallotKHR,
   SpvCapabilitySubgroupVoteKHR,
   SpvCapabilityDrawParameters,
   SpvCapabilityDeviceGroup,
   SpvCapabilityMultiView,
   SpvCapabilityVariablePointersStorageBuffer,
   SpvCapabilityVariablePointers,
   SpvCapabilitySignedZeroInfNanPreserve,
   SpvCapabilityRoundingModeRTE,
   SpvCapabilityStencilExportEXT,
   SpvCapabilityShaderNonUniform,
   SpvCapabilityRuntimeDescriptorArray,
   SpvCapabilityInputAttachmentArrayDynamicIndexing,
   SpvCapabilityUniformTexelBufferArrayDynamicIndexing,
   SpvCapabilityStorageTexelBufferArrayDynamicIndexing,
   SpvCapabilityUniformBufferArrayNonUniformIndexing,
   SpvCapabilitySampledImageArrayNonUniformIndexing,
   SpvCapabilityStorageBufferArrayNonUniformIndexing,
   SpvCapabilityStorageImageArrayNonUniformIndexing,
   SpvCapabilityInputAttachmentArrayNonUniformIndexing,
   SpvCapabilityUniformTexelBufferArrayNonUniformIndexing,
   SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,
   SpvCapabilityVulkanMemoryModel,
   SpvCapabilityVulkanMemoryModelDeviceScope,
   SpvCapabilityPhysicalStorageBufferAddresses,
   SpvCapabilityDemoteToHelperInvocation,
};

void
spirv_all_capabilities(struct spirv_supported_capabilities *supported)
{
   *supported = (struct spirv_supported_capabilities){0};
   for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++)
      bitset_set(supported->bits, capabilities[i]);
}
