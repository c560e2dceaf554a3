"""The command streamer's own packets, and those of the compute pipeline.

Every description is exact, so a packet that asks for the global address space, for protected
memory or for anything else that is left out here is a fault.
"""

from functools import partial

from layout import command, mi, state

packet = partial(command, exact=True)


def base_fields(name: str, dword: int, only: str = '') -> str:
    return f'''
        set_{name} {dword}.0 {only}
        {name}_mocs {dword}.10:4 {only}
        {name} {dword}.63:12 address {only}
    '''


def size_fields(name: str, dword: int) -> str:
    return f'''
        set_{name}_size {dword}.0
        {name}_size {dword}.31:12 address
    '''


MEMORY_INTERFACE = [
    packet('noop', 'MI_NOOP', mi(0x00), 1, '- 0.21:0'),
    packet('arb_check', 'MI_ARB_CHECK', mi(0x05), 1, '''
        -               0.0     @12  # Both control prefetching.
        -               0.8     @12
    '''),
    packet('batch_end', 'MI_BATCH_BUFFER_END', mi(0x0a), 1),
    packet('set_predicate', 'MI_PREDICATE', mi(0x0c), 1, '''
        compare         0.1:0
        combine         0.4:3
        load            0.7:6
    '''),
    packet('math_program', 'MI_MATH', mi(0x1a), 2, '- 1.31:0', variable=True),
    state('math_step', 1, '''
        second          0.9:0
        first           0.19:10
        operation       0.31:20
    '''),
    # Gen12 may add a dword with a token that only the scheduler reads.
    packet('semaphore_wait', 'MI_SEMAPHORE_WAIT', mi(0x1c), 4, '''
        compare         0.14:12
        polls           0.15
        in_register     0.16
        value           1.31:0
        address         2.63:2  address
    ''', variable=True),
    packet('store_data', 'MI_STORE_DATA_IMM', mi(0x20), 4, '''
        -               0.10    @12  # Waits for the write.
        qword           0.21
        address         1.63:2  address
        value           3.31:0
    ''', variable=True),
    # More pairs of an offset and a value may follow.
    packet('load_register', 'MI_LOAD_REGISTER_IMM', mi(0x22), 3, '''
        relative        0.19    @12
        offset          1.22:2  address
        value           2.31:0
    ''', variable=True),
    packet('store_register', 'MI_STORE_REGISTER_MEM', mi(0x24), 4, '''
        relative        0.19    @12
        predicated      0.21
        offset          1.22:2  address
        address         2.63:2  address
    '''),
    packet('fetch_register', 'MI_LOAD_REGISTER_MEM', mi(0x29), 4, '''
        relative        0.19    @12
        offset          1.22:2  address
        address         2.63:2  address
    '''),
    packet('copy_register', 'MI_LOAD_REGISTER_REG', mi(0x2a), 3, '''
        from_relative   0.18    @12
        to_relative     0.19    @12
        from            1.22:2  address
        to              2.22:2  address
    '''),
    packet('copy_memory', 'MI_COPY_MEM_MEM', mi(0x2e), 5, '''
        to              1.63:2  address
        from            3.63:2  address
    '''),
    packet('batch_start', 'MI_BATCH_BUFFER_START', mi(0x31), 3, '''
        per_process     0.8
        predicated      0.15
        second_level    0.22
        address         1.63:2  address
    '''),
]

COMMON = [
    packet('base_addresses', 'STATE_BASE_ADDRESS', 0x6101, {9: 19, 12: 22},
           base_fields('general', 1) + base_fields('surface', 4) + base_fields('dynamic', 6)
           + base_fields('indirect', 8) + base_fields('instruction', 10)
           + size_fields('general', 12) + size_fields('dynamic', 13)
           + size_fields('indirect', 14) + size_fields('instruction', 15)
           + base_fields('bindless_surface', 16) + base_fields('bindless_sampler', 19, '@12') + '''
        stateless_mocs         3.22:16
        bindless_surfaces      18.31:12 +1
        bindless_sampler_size  21.31:12 address @12
    '''),
    packet('system_routine', 'STATE_SIP', 0x6102, 3, '- 1.63:4  # Exceptions are never on.'),
    packet('pipeline_select', 'PIPELINE_SELECT', 0x6904, 1, '''
        pipeline        0.1:0
        -               0.5:4        # Power saving.
        mask            0.15:8
    '''),
    packet('binding_table_pool', '3DSTATE_BINDING_TABLE_POOL_ALLOC', 0x7919, 4, '''
        -               1.6:0
        enable          1.11
        address         1.63:12 address
        size            3.31:12 address
    '''),
    packet('pipe_control', 'PIPE_CONTROL', 0x7a00, 6, '''
        flush_data_port         0.9     @12
        -                       0.10    @12  # Read-only lines of the L3 cache.
        flush_depth             1.0
        stall_at_pixels         1.1
        invalidate_state        1.2
        invalidate_constants    1.3
        invalidate_vertices     1.4
        flush_data              1.5
        -                       1.7          # Waits for earlier writes of this packet.
        -                       1.9          # Keeps pointers out of a saved context.
        invalidate_textures     1.10
        invalidate_instructions 1.11
        flush_render_targets    1.12
        stall_at_depth          1.13
        write                   1.15:14
        -                       1.16         # Clears media state.
        -                       1.17    @12  # Waits for pixel dispatch.
        -                       1.18         # Address translations.
        stall                   1.20
        flush_tiles             1.28    @12
        -                       1.30:29 @12  # The command cache and the L3 fabric.
        address                 2.63:2  address
        value                   4.63:0
    '''),
]

COMPUTE = [
    packet('compute_state', 'MEDIA_VFE_STATE', 0x7000, 9, '''
        scratch_size        1.3:0
        scratch             1.63:10 address
        -                   3.7:6        # The gateway's timer.
        urb_entries         3.15:8
        max_threads         3.31:16 +1
        constant_registers  5.15:0
        urb_entry_size      5.31:16
    '''),
    packet('load_constants', 'MEDIA_CURBE_LOAD', 0x7001, 4, '''
        size                2.16:0
        offset              3.31:0
    '''),
    packet('load_interfaces', 'MEDIA_INTERFACE_DESCRIPTOR_LOAD', 0x7002, 4, '''
        size                2.16:0
        offset              3.31:0
    '''),
    packet('compute_flush', 'MEDIA_STATE_FLUSH', 0x7004, 2, '- 1.7:0'),
    packet('walker', 'GPGPU_WALKER', 0x7105, 15, '''
        predicated          0.8
        indirect            0.10
        interface           1.5:0
        threads             4.5:0   +1
        simd                4.31:30
        groups_x            7.31:0
        groups_y            10.31:0
        groups_z            12.31:0
        right_mask          13.31:0
        bottom_mask         14.31:0
    '''),
    state('interface', 8, '''
        kernel                  0.47:6  address
        exceptions              2.13:7
        alternate_floats        2.16
        single_program_flow     2.18
        samplers                3.31:5  address
        binding_table           4.15:5  address
        constant_offset         5.15:0
        per_thread_registers    5.31:16
        threads                 6.9:0
        shared_size             6.20:16
        barrier                 6.21
        rounding                6.23:22
        cross_thread_registers  7.7:0
    '''),
]

LAYOUTS = MEMORY_INTERFACE + COMMON + COMPUTE
