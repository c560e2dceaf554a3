"""The packets and state of the 3D pipeline.

A packet's description is exact unless it says otherwise, so a bit that would change the hardware's
work cannot pass unseen.
"""

from layout import Layout, command, state

STAGES = ('vs', 'hs', 'ds', 'gs', 'ps')


def packet(name: str, opcode: int, dwords: int | dict[int, int], text: str = '', *,
           variable: bool = False, exact: bool = True) -> Layout:
    """3D state whose name in the manuals is ours in capitals."""
    return command(name, '3DSTATE_' + name.upper(), opcode, dwords, text, variable=variable,
                   exact=exact)


def per_stage(name: str, opcodes: tuple[int, ...], dwords: int, text: str) -> list[Layout]:
    return [packet(f'{name}_{stage}', opcode, dwords, text)
            for stage, opcode in zip(STAGES, opcodes)]


FETCH = [
    command('primitive', '3DPRIMITIVE', 0x7b00, 7, '''
        predicated     0.8
        -              0.9          # Orders accesses to storage.
        indirect       0.10
        extended       0.11 @12     # Three more dwords follow.
        -              1.5:0        # 3DSTATE_VF_TOPOLOGY overrides it.
        indexed        1.8
        end_offset     1.9
        vertices       2.31:0
        first_vertex   3.31:0
        instances      4.31:0
        first_instance 5.31:0
        base_vertex    6.31:0 int
    ''', variable=True, exact=True),
    packet('vertex_buffers', 0x7808, 5, variable=True, exact=False),
    state('vertex_buffer', 4, '''
        stride      0.11:0
        null        0.13
        set_address 0.14
        mocs        0.22:16
        index       0.31:26
        address     1.63:0 address
        size        3.31:0
    '''),
    packet('vertex_elements', 0x7809, 3, variable=True, exact=False),
    state('vertex_element', 2, '''
        offset      0.11:0
        edge_flag   0.15
        format      0.24:16
        valid       0.25
        buffer      0.31:26
        source_w    1.18:16
        source_z    1.22:20
        source_y    1.26:24
        source_x    1.30:28
    '''),
    packet('index_buffer', 0x780a, 5, '''
        mocs       1.6:0
        log2_bytes 1.9:8
        -          1.11 @12         # Cache control.
        address    2.63:0 address
        size       4.31:0
    '''),
    packet('vf', 0x780c, 2, '''
        restart            0.8
        packing            0.9
        sequential_restart 0.10
        offset_vertex_id   0.11 @12
        restart_index      1.31:0
    '''),
    packet('vf_topology', 0x784b, 2, 'topology 1.5:0'),
    packet('vf_instancing', 0x7849, 3, '''
        element 1.5:0
        enable  1.8
        divisor 2.31:0
    '''),
    packet('vf_sgvs', 0x784a, 2, '''
        element[2]   1.5:0   step=16    # The vertex id, then the instance id.
        component[2] 1.14:13 step=16
        enable[2]    1.15    step=16
    '''),
    packet('vf_sgvs_2', 0x7856, {12: 3}, '''
        element[3]   1.5:0   step=16    # The extended parameters,
        from_draw[2] 1.12    step=16    # or the draw's own first vertex and instance.
        component[3] 1.14:13 step=16
        enable[3]    1.15    step=16
    '''),
    packet('vf_component_packing', 0x7855, 5, 'components[32] 1.3:0'),
    packet('vf_statistics', 0x680b, 1, 'enable 0.0'),
]

THREADS = [
    *per_stage('constant', (0x7815, 0x7819, 0x781a, 0x7816, 0x7817), 11, '''
        mocs         0.14:8
        registers[4] 1.15:0
        address[4]   3.63:5 address step=64
    '''),
    packet('constant_all', 0x786d, {12: 2}, '''
        stages      0.12:8
        -           1.6:0           # Cache control.
        buffers     1.19:16
        keep_others 1.31
    ''', variable=True),
    state('constant_buffer', {12: 2}, '''
        registers 0.4:0
        address   0.63:5 address
    '''),
    *per_stage('push_constant_alloc', (0x7912, 0x7913, 0x7914, 0x7915, 0x7916), 2, '''
        kilobytes        1.5:0
        offset_kilobytes 1.20:16
    '''),
    *per_stage('binding_table_pointers', (0x7826, 0x7827, 0x7828, 0x7829, 0x782a), 2,
               'offset 1.15:5 address'),
    *per_stage('sampler_state_pointers', (0x782b, 0x782c, 0x782d, 0x782e, 0x782f), 2,
               'offset 1.31:5 address'),
    *per_stage('urb', (0x7830, 0x7831, 0x7832, 0x7833), 2, '''
        entries     1.15:0
        entry_lines 1.24:16 +1      # Of 64 bytes.
        start       1.31:25
    '''),
    # The same, for hardware with several slices.
    *(packet(f'urb_alloc_{stage}', 0x7858 + i, {12: 3}, '''
        entry_lines 1.9:0 +1
        start       1.17:10
        -           1.28:21         # The start and the count in other slices.
        entries     2.15:0
        -           2.31:16
    ''') for i, stage in enumerate(STAGES[:4])),
    packet('vs', 0x7810, 9, '''
        kernel          1.63:6 address
        -               3.12            # Has side effects.
        alternate_float 3.16
        -               3.25:18         # How many surfaces and samplers to prefetch.
        -               3.29:27
        scratch_size    4.3:0
        scratch         4.63:10 address
        read_offset     6.9:4           # In pairs of slots, like the length.
        read_length     6.16:11
        grf_start       6.24:20
        enable          7.0
        no_cache        7.1
        simd8           7.2
        single_instance 7.9 @12
        statistics      7.10
        max_threads     7.31:23 +1 @9
        max_threads     7.31:22 +1 @12
        cull_distances  8.7:0
        clip_distances  8.15:8
        -               8.26:16         # 3DSTATE_SBE must force what setup reads.
    '''),
    packet('hs', 0x781b, 9, '''
        alternate_float 1.16
        surfaces        1.25:18         # How many to prefetch,
        samplers        1.29:27         # and of these, in fours.
        instances       2.3:0 +1 @9     # Threads for each patch, or for each eight.
        instances       2.4:0 +1 @12
        max_threads     2.16:8 +1
        statistics      2.29
        enable          2.31
        kernel          3.63:6 address
        scratch_size    5.3:0
        scratch         5.63:10 address
        primitive_id    7.0             # Whether the payload of eight patches has their ids.
        patch_threshold 7.3:1 @12       # How many patches are worth a thread. 0 waits for eight.
        read_offset     7.9:4
        read_length     7.16:11
        dispatch        7.18:17         # 0: a thread has one patch. 2: it has eight.
        grf_start       7.23:19
        vertex_handles  7.24
        side_effects    7.25
        vector_mask     7.26
        single_flow     7.27
        grf_start_high  7.28 uint       # Bit 5.
    '''),
    packet('te', 0x781c, 4, '''
        enable         1.0
        mode           1.2:1            # 0: the hull shader's factors are used.
        domain         1.5:4            # Quads, triangles, isolines.
        topology       1.9:8            # Points, lines, clockwise, counter-clockwise.
        partitioning   1.13:12          # Integer, fractional odd, fractional even.
        header         1.23:22 @12      # Where a patch has its factors: see domain.c.
        max_odd_factor 2.31:0 float
        max_factor     3.31:0 float
    ''', variable=True),  # Gen12 can take a fifth dword.
    packet('ds', 0x781d, 11, '''
        kernel          1.63:6 address
        side_effects    3.14
        alternate_float 3.16
        surfaces        3.25:18
        samplers        3.29:27
        vector_mask     3.30
        scratch_size    4.3:0
        scratch         4.63:10 address
        read_offset     6.9:4           # In the patch's entry.
        read_length     6.17:11
        grf_start       6.24:20
        enable          7.0
        no_cache        7.1
        compute_w       7.2
        dispatch        7.4:3           # 1: eight points of one patch. 2: or four each of two.
        no_primitive_id 7.9 @12
        statistics      7.10
        max_threads     7.29:21 +1 @9
        max_threads     7.30:21 +1 @12
        cull_distances  8.7:0
        clip_distances  8.15:8
        output_length   8.20:16         # What setup reads, unless 3DSTATE_SBE forces its own.
        output_offset   8.26:21
        dual_kernel     9.63:6 address
    '''),
    packet('gs', 0x7811, 10, '''
        kernel            1.63:6 address
        input_vertices    3.5:0
        side_effects      3.12
        alternate_float   3.16
        surfaces          3.25:18
        samplers          3.29:27
        vector_mask       3.30
        single_flow       3.31
        scratch_size      4.3:0
        scratch           4.63:10 address
        grf_start         6.3:0
        read_offset       6.9:4
        vertex_handles    6.10
        read_length       6.16:11
        topology          6.22:17       # Of the output.
        vertex_slots      6.28:23 +1    # Of an output vertex.
        grf_start_high    6.30:29       # Bits 5:4.
        enable            7.0
        discard_adjacency 7.1
        trailing_order    7.2           # How the odd triangles of an input strip are turned.
        hint              7.3
        primitive_id      7.4
        invocation_step   7.9:5 +1      # What each invocation adds to the statistic.
        statistics        7.10
        dispatch          7.12:11       # 3: eight primitives.
        default_stream    7.14:13
        instances         7.19:15 +1
        control_size      7.23:20       # Of the control data, in pairs of slots.
        max_threads       8.8:0 +1
        static_vertices   8.26:16
        static_output     8.30          # Or else the entry starts with its count of vertices.
        control_is_stream 8.31          # Two bits of stream for each vertex, or else one of cut.
        cull_distances    9.7:0
        clip_distances    9.15:8
        output_length     9.20:16
        output_offset     9.26:21
    '''),
    packet('ps', 0x7820, 12, '''
        kernel_0        1.63:6 address
        rounding        3.15:14
        alternate_float 3.16
        -               3.25:18         # How many surfaces and samplers to prefetch.
        keep_denormals  3.26
        -               3.29:27
        vector_mask     3.30
        scratch_size    4.3:0
        scratch         4.63:10 address
        simd8           6.0
        simd16          6.1
        simd32          6.2
        position_offset 6.4:3
        dual_simd8      6.5 @12
        resolve         6.7:6
        fast_clear      6.8
        -               6.9 @12         # Lets a thread have quads that overlap.
        push_constants  6.11
        max_threads     6.31:23 +1
        grf_start_2     7.6:0
        grf_start_1     7.14:8
        grf_start_0     7.22:16
        kernel_1        8.63:6 address
        kernel_2        10.63:6 address
    '''),
    packet('ps_extra', 0x784f, 2, '''
        input_coverage     1.1:0
        side_effects       1.2
        pulls_barycentrics 1.3
        coarse             1.4 @12
        writes_stencil     1.5
        per_sample         1.6
        no_alpha_coverage  1.7
        attributes         1.8
        -                  1.9 @12      # A hint that the shader is simple.
        extra_payload      1.22:18 @12
        uses_w             1.23
        uses_depth         1.24
        writes_depth       1.27:26
        kills              1.28
        writes_sample_mask 1.29
        valid              1.31
    '''),
]

STREAM_BUFFER = '''
    store_offset   1.20
    set_offset     1.21
    mocs           1.28:22
    index          1.30:29
    enable         1.31
    address        2.47:2 address
    -              2.63:48          # An address may be sign-extended.
    dwords         4.29:0 +1
    offset_address 5.47:2 address
    -              5.63:48
    offset         7.31:0
'''

STREAM_OUTPUT = [
    packet('streamout', 0x781e, 5, '''
        force_rendering 1.24:23
        statistics      1.25
        trailing_order  1.26
        render_stream   1.28:27
        no_rendering    1.30
        enable          1.31
        read_length[4]  2.4:0 +1 step=8 # Of each stream, in pairs of slots.
        read_offset[4]  2.5 uint step=8
        stride[4]       3.11:0 step=16
    '''),
    packet('so_decl_list', 0x7917, 3, '''
        buffers[4] 1.3:0                # Of each stream.
        parts[4]   2.7:0
    ''', variable=True),
    # The nth part of each stream.
    state('stream_part', 2, '''
        components[4] 0.3:0   step=16
        slot[4]       0.9:4   step=16
        hole[4]       0.11    step=16
        buffer[4]     0.13:12 step=16
    '''),
    packet('so_buffer', 0x7918, 8, STREAM_BUFFER),
    # The same, with the index in the opcode.
    *(packet(f'so_buffer_index_{i}', 0x7860 + i, {12: 8}, STREAM_BUFFER) for i in range(4)),
]

GEOMETRY = [
    packet('clip', 0x7812, 4, '''
        cull_distances   1.7:0
        statistics       1.10
        force_clip_mask  1.17
        early_cull       1.18
        force_cull_mask  1.20
        fan_provoking    2.1:0
        line_provoking   2.3:2
        other_provoking  2.5:4
        linear           2.8            # Whether linear barycentrics survive clipping.
        no_divide        2.9
        mode             2.15:13
        clip_distances   2.23:16
        guard_band       2.26
        viewport_test    2.28
        depth_from_zero  2.30
        enable           2.31
        last_viewport    3.3:0
        force_layer_zero 3.5
        max_point_width  3.16:6 u8.3
        min_point_width  3.27:17 u8.3
    '''),
    packet('sf', 0x7813, 4, '''
        transform          1.1
        statistics         1.10
        line_width         1.29:12 u11.7
        -                  2.17:16      # The fade at the ends of a smooth line.
        release_singly     2.29 @12     # URB entries, which otherwise go 32 at a time.
        -                  2.30 @12     # Or 8 at a time.
        point_width        3.10:0 u8.3
        fixed_point_width  3.11
        coarse_grid        3.12
        -                  3.14         # How a smooth line measures distance.
        fan_provoking      3.26:25
        line_provoking     3.28:27
        triangle_provoking 3.30:29
        last_pixel         3.31
    '''),
    packet('raster', 0x7850, 5, '''
        clip_near        1.0
        scissor          1.1
        smooth_lines     1.2
        back_fill        1.4:3
        front_fill       1.6:5
        bias_points      1.7
        bias_lines       1.8
        bias_solid       1.9
        -                1.11:10        # The mode that force_mode forces.
        multisample      1.12
        smooth_points    1.13
        force_mode       1.14
        cull             1.17:16
        forced_samples   1.20:18
        front_is_ccw     1.21
        api              1.23:22
        conservative     1.24
        clip_far         1.26
        bias_constant    2.31:0 float
        bias_slope       3.31:0 float
        bias_clamp       4.31:0 float
    '''),
    packet('primitive_replication', 0x786c, {12: 6}, '''
        positions    1.3:0 +1
        replicas     1.31:16
        viewport[16] 2.3:0
        layer[16]    4.3:0
    '''),
    packet('viewport_state_pointers_sf_clip', 0x7821, 2, 'offset 1.31:6 address'),
    state('viewport', 16, '''
        scale[3]      0.31:0 float
        translate[3]  3.31:0 float
        guard_low[2]  8.31:0 float step=64
        guard_high[2] 9.31:0 float step=64
        first[2]      12.31:0 float step=64
        last[2]       13.31:0 float step=64
    '''),
    packet('viewport_state_pointers_cc', 0x7823, 2, 'offset 1.31:5 address'),
    state('depth_range', 2, '''
        low  0.31:0 float
        high 1.31:0 float
    '''),
    packet('scissor_state_pointers', 0x780f, 2, 'offset 1.31:5 address'),
    state('scissor', 2, '''
        first[2] 0.15:0
        last[2]  1.15:0
    '''),
    packet('drawing_rectangle', 0x7900, 4, '''
        first[2]  1.15:0
        last[2]   2.15:0
        origin[2] 3.15:0 int
    '''),
    packet('line_stipple', 0x7908, 3, '''
        pattern 1.15:0
        repeat  2.8:0
        inverse 2.31:15 u1.16
    '''),
    packet('multisample', 0x780d, 2, '''
        log2_samples 1.3:1
        at_corner    1.4
    '''),
    packet('sample_pattern', 0x791c, 9, '''
        of_16[16]    1.7:0
        of_8_high[4] 5.7:0
        of_8_low[4]  6.7:0
        of_4[4]      7.7:0
        of_2[2]      8.7:0
        of_1         8.23:16
    '''),
    packet('sample_mask', 0x7818, 2, 'mask 1.15:0'),
    packet('sbe', 0x781f, 6, '''
        id_attribute   1.4:0
        read_offset    1.10:5           # In pairs of slots, like the length.
        read_length    1.15:11
        id_components  1.19:16
        sprite_flipped 1.20
        swizzle        1.21
        attributes     1.27:22
        force_offset   1.28
        force_length   1.29
        sprite         2.31:0
        flat           3.31:0
        active[32]     4.1:0
    '''),
    packet('sbe_swiz', 0x7851, 11, '''
        source[16]     1.4:0   step=16
        select[16]     1.7:6   step=16
        constant[16]   1.10:9  step=16
        overridden[16] 1.15:12 step=16
    '''),
    packet('wm', 0x7814, 2, '''
        force_kill      1.1:0
        upper_right     1.2             # Which edges of a point own their pixels.
        line_stipple    1.3
        polygon_stipple 1.4
        -               1.9:6           # The fade at the sides and ends of a smooth line.
        barycentrics    1.16:11
        depth_location  1.18:17
        force_dispatch  1.20:19
        early_tests     1.22:21
        legacy_hiz_op   1.30:27
        statistics      1.31
    '''),
]

# Gen12's depth and stencil buffers describe their images alike.
IMAGE_12 = '''
    width       4.14:1  +1 @12
    height      4.30:17 +1 @12
    first_layer 5.18:8     @12
    depth       5.30:20 +1 @12
    level       7.19:16    @12
'''

OUTPUT = [
    packet('wm_depth_stencil', 0x784e, 4, '''
        keep_parts      0.12:8 @12
        depth_write     1.0
        depth_test      1.1
        stencil_write   1.2
        stencil_test    1.3
        two_sided       1.4
        depth_compare   1.7:5
        front_compare   1.10:8
        back_ops[3]     1.13:11     # On passing, on failing depth, on failing stencil.
        back_compare    1.22:20
        front_ops[3]    1.25:23
        back_write      2.7:0
        back_mask       2.15:8
        front_write     2.23:16
        front_mask      2.31:24
        back_reference  3.7:0
        front_reference 3.15:8
    '''),
    packet('depth_bounds', 0x7871, {12: 4}, '''
        keep_parts 0.15:14
        enable     1.0
        low        2.31:0 float
        high       3.31:0 float
    '''),
    packet('depth_buffer', 0x7805, 8, IMAGE_12 + '''
        row_pitch        1.17:0 +1
        format           1.20:18 @9
        format           1.26:24 @12
        -                1.19 @12       # These two compress hierarchical depth.
        -                1.21 @12
        hiz              1.22
        stencil_writable 1.27 @9
        -                1.27 @12       # For sparse images.
        writable         1.28
        type             1.31:29
        address          2.63:0 address
        level            4.3:0 @9
        width            4.17:4 +1 @9
        height           4.31:18 +1 @9
        mocs             5.6:0
        first_layer      5.20:10 @9
        depth            5.31:21 +1 @9
        mip_tail         6.29:26
        standard_tiling  6.31:30
        array_pitch      7.14:0         # In fours of rows.
        layers           7.31:21 +1
    '''),
    packet('stencil_buffer', 0x7806, {9: 5, 12: 8}, IMAGE_12 + '''
        row_pitch       1.16:0 +1
        mocs            1.28:22 @9
        mocs            5.6:0 @12
        -               1.24 @12        # Goes with compression.
        compressed      1.25 @12
        -               1.27 @12        # For sparse images.
        writable        1.28 @12
        enable          1.31 @9
        type            1.31:29 @12
        address         2.63:0 address
        array_pitch     4.14:0 @9
        mip_tail        6.29:26 @12
        standard_tiling 6.31:30 @12
        array_pitch     7.14:0 @12
        layers          7.31:21 +1 @12
    '''),
    packet('wm_hz_op', 0x7852, 5, '''
        log2_samples     1.15:13
        stencil_value    1.23:16
        resolve_stencil  1.24 @12
        -                1.25           # A promise that the whole level is cleared.
        depth_operations 1.30:27
        clear_stencil    1.31
        low[2]           2.15:0
        high[2]          3.15:0         # Exclusive.
        sample_mask      4.15:0
    '''),
    packet('ps_blend', 0x784d, 2, '''
        separate_alpha      1.7         # All but one repeat the blend state of target 0.
        color_destination   1.13:9
        color_source        1.18:14
        alpha_destination   1.23:19
        alpha_source        1.28:24
        enable              1.29
        has_writable_target 1.30
        alpha_to_coverage   1.31
    '''),
    packet('blend_state_pointers', 0x7824, 2, '''
        valid  1.0
        offset 1.31:6 address
    '''),
    state('blend', 1, '''
        alpha_test        0.27
        alpha_to_one      0.29
        separate_alpha    0.30
        alpha_to_coverage 0.31
    '''),
    state('blend_entry', 2, '''
        keep_blue         0.0
        keep_green        0.1
        keep_red          0.2
        keep_alpha        0.3
        alpha_function    0.7:5
        alpha_destination 0.12:8
        alpha_source      0.17:13
        color_function    0.20:18
        color_destination 0.25:21
        color_source      0.30:26
        enable            0.31
        clamp_after       1.0
        clamp_before      1.1
        clamp_range       1.3:2     # 2: that of the target's format.
        logic_table       1.30:27
        logic             1.31
    '''),
    packet('cc_state_pointers', 0x780e, 2, '''
        valid  1.0
        offset 1.31:6 address
    '''),
    state('color_calc', 6, 'blend_constant[4] 2.31:0 float'),
    packet('wm_chromakey', 0x784c, 2, 'kills 1.31'),
]

# These tune the hardware, or serve features that a draw is refused for.
WITHOUT_EFFECT = [
    packet('hier_depth_buffer', 0x7807, 5, exact=False),
    packet('clear_params', 0x7804, 3, exact=False),
    packet('aa_line_parameters', 0x790a, 3, exact=False),
    packet('poly_stipple_offset', 0x7906, 2, exact=False),
    packet('cps_pointers', 0x7822, {12: 2}, exact=False),
    packet('slice_table_state_pointers', 0x7920, {12: 2}, exact=False),
    packet('subslice_hash_table', 0x791f, {12: 14}, exact=False),
    command('mode_3d', '3DSTATE_3D_MODE', 0x791e, {12: 2}),
]

LAYOUTS = FETCH + THREADS + STREAM_OUTPUT + GEOMETRY + OUTPUT + WITHOUT_EFFECT
