"""Surface and sampler state."""

from layout import state

LAYOUTS = [
    state('binding_table_entry', 1, 'surface 0.31:6 address'),

    state('surface_state', 16, '''
        type              0.31:29
        array             0.28
        format            0.27:18
        align_height      0.17:16       # 1 to 3 stand for 4, 8 and 16 elements
        align_width       0.15:14
        tile_mode         0.13:12       # linear, W, X, Y
        skip_lines        0.11:10
        no_l2_bypass      0.9
        cube_faces        0.5:0
        array_pitch       1.14:0        # in fours
        base_lod          1.23:19 u4.1
        cache_control     1.30:24       # MOCS: twice an index into the kernel's table
        unorm_path        1.31    @12
        width             2.13:0  +1
        height            2.29:16 +1
        pitch             3.17:0  +1
        depth             3.31:21 +1
        log2_samples      4.5:3
        interleaved       4.6
        view_layers       4.17:7  +1
        first_layer       4.28:18
        rotation          4.30:29
        last_level        5.3:0         # counted from first_level; of a render target, its level
        first_level       5.7:4
        mip_tail          5.11:8
        standard_tile     5.19:18       # none, Yf, Ys
        y_offset          5.23:21       # in fours
        x_offset          5.31:25       # in fours
        aux_mode          6.2:0
        min_lod           7.11:0  u4.8
        select_alpha      7.18:16
        select_blue       7.21:19
        select_green      7.24:22
        select_red        7.27:25
        media_compressed  7.30
        address           8.63:0  address
        aux_address       10.63:12 address
        clear_color[4]    12.31:0 @9
        clear_in_memory   10.10   @12
        clear_address     12.47:6 address @12
    '''),

    state('sampler_state', 4, '''
        elliptical        0.0           # the better anisotropic filter
        lod_bias          0.13:1  s4.8
        min_filter        0.16:14       # nearest, linear, anisotropic
        mag_filter        0.19:17
        mip_filter        0.21:20       # none, nearest, -, linear
        clamp_lod_first   0.28:27       # 2: before choosing between the min and mag filters
        packed_border     0.29
        disabled          0.31
        force_seamless    1.0
        shadow_function   1.3:1
        chroma_key        1.7
        max_lod           1.19:8  u4.8
        min_lod           1.31:20 u4.8
        border            2.23:6  address @9
        border            2.31:6  address @12
        skip_srgb         2.1     @12
        wrap_r            3.2:0
        wrap_v            3.5:3
        wrap_u            3.8:6
        reduce            3.9
        unnormalized      3.10
        round_when_min[3] 3.13    step=2  # for r, v and u
        round_when_mag[3] 3.14    step=2
        anisotropy        3.21:19       # the greatest ratio is twice one more than this
        reduction         3.23:22
    '''),
]
